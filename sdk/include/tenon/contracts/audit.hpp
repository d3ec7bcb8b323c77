// The `audit` module: who called what, and how records changed. Secrets are redacted before anything is kept.
#pragma once

#include <unistd.h>

#include "tenon/call.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/file.hpp"

namespace tenon::audit {

/// Who did something, and when.
struct Origin {
  std::string id;
  std::string time;
  std::string actor;
  std::string transport;
  Audience audience = Audience::agent;
  std::optional<std::string> run;
  std::string trace;
  static constexpr auto fields =
      tenon::fields(field("id", &Origin::id, "Ids sort by time"), field("time", &Origin::time, "In UTC"),
                    field("actor", &Origin::actor, "The id of who signed in, or else uid:NUMBER"),
                    field("transport", &Origin::transport), field("audience", &Origin::audience),
                    field("runId", &Origin::run, "The agent's run"),
                    field("traceId", &Origin::trace, "Shared by a call and all beneath it"));
};

/// The start of the ids from that time on.
inline std::string first_id_at(std::int64_t microseconds) {
  const auto digits = concat(std::max<std::int64_t>(0, microseconds));
  return std::string(17 - std::min<std::size_t>(17, digits.size()), '0') + digits;
}

struct Entry : Origin {
  std::string kind;
  std::string name;
  std::string module;
  std::string outcome;
  std::optional<std::string> message;
  Json input;
  std::string machine;
  std::string root;
  static constexpr auto fields = std::tuple_cat(
      Origin::fields,
      tenon::fields(
          field("kind", &Entry::kind, "verb, tool or connection"), field("name", &Entry::name),
          field("module", &Entry::module),
          field("outcome", &Entry::outcome, "ok; failed, for a status that is not 0; or an error's code"),
          field("message", &Entry::message, "The error's"), field("input", &Entry::input),
          field("machine", &Entry::machine), field("root", &Entry::root, "The project")));
};

struct Window {
  std::optional<std::string> actor;
  std::optional<std::string> run;
  std::optional<std::string> trace;
  std::optional<std::string> since;
  std::optional<std::string> before;
  std::uint32_t limit = 50;
  static constexpr auto fields = tenon::fields(
      field("actor", &Window::actor), field("runId", &Window::run, "A run's id"),
      field("traceId", &Window::trace, "A trace's id"),
      field("since", &Window::since, "A time in UTC, as 2030-01-31T12:00, or an age, as 30m, 12h or 7d"),
      field("before", &Window::before, "The last id of the page before"),
      field("limit", &Window::limit).range(1, 1000).defaulted());
};

struct CallQuery : Window {
  std::optional<std::string> name;
  std::optional<std::string> module;
  std::optional<std::string> transport;
  std::optional<std::string> outcome;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("name", &CallQuery::name, "Of the verb or tool").positional(),
                    field("module", &CallQuery::module), field("transport", &CallQuery::transport),
                    field("outcome", &CallQuery::outcome, "ok, failed, or an error's code")),
      Window::fields);
};

struct Calls {
  std::vector<Entry> calls;
  static constexpr auto fields = tenon::fields(field("calls", &Calls::calls));
};

inline constexpr Service<CallQuery, Calls> calls{"audit.calls",
                                                 "The calls that could change something, newest first"};

/// Of the module `audit-calls`, for what is no call. It fills in `machine` and `root`, and never waits for
/// the database.
inline constexpr Service<Entry, void> note{"audit.note",
                                           "Notes something that was done, such as a connection"};

// Records.

struct NewChange {
  std::string type;
  std::string key;
  std::optional<Json> old_value;
  std::optional<Json> new_value;
  std::optional<Handle> transaction;
  static constexpr auto fields = tenon::fields(
      field("type", &NewChange::type, "Of the record, such as contact").not_empty(),
      field("key", &NewChange::key).not_empty(), field("old", &NewChange::old_value, "None if it is created"),
      field("new", &NewChange::new_value, "None if it is deleted"),
      field("transaction", &NewChange::transaction, "From db.begin. The entry exists only if that commits"));
};

/// Of two objects only the members that differ are kept, and equal values leave no entry.
inline constexpr Service<NewChange, void> record{"audit.record", "Notes how a record changed"};

struct Change : Origin {
  std::string module;
  std::string type;
  std::string key;
  std::optional<Json> old_value;
  std::optional<Json> new_value;
  static constexpr auto fields = std::tuple_cat(
      Origin::fields, tenon::fields(field("module", &Change::module), field("type", &Change::type),
                                    field("key", &Change::key), field("old", &Change::old_value),
                                    field("new", &Change::new_value)));
};

struct ChangeQuery : Window {
  std::optional<std::string> type;
  std::optional<std::string> key;
  std::optional<std::string> module;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("type", &ChangeQuery::type, "Of the record").positional(),
                    field("key", &ChangeQuery::key).positional(), field("module", &ChangeQuery::module)),
      Window::fields);
};

struct Changes {
  std::vector<Change> changes;
  static constexpr auto fields = tenon::fields(field("changes", &Changes::changes));
};

/// A confined module gets only its own.
inline constexpr Service<ChangeQuery, Changes> changes{"audit.changes", "How records changed, newest first"};

// The way of an entry: a source keeps it on this machine until each sink has taken it.

struct Delivery {
  std::vector<Entry> entries;
  static constexpr auto fields = tenon::fields(field("entries", &Delivery::entries));
};

/// `Result<>(const Delivery&, Call&)`. After any sink's failure all get the entries again, with the same ids.
inline constexpr std::string_view sink_kind = "auditSink";
/// `Result<>(const Nothing&, Call&)` delivers what it keeps. It is called before each query.
inline constexpr std::string_view source_kind = "auditSource";

/// For something that happens now, in the call that `info` describes.
inline Origin origin_of(const CallInfo& info) {
  const auto now =
      std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch());
  Origin origin{concat(first_id_at(now.count()), random_token().substr(0, 7)), utc_text(now.count() / 1000),
                std::string(text_of(info.caller.identity.value_or(Json()), "id", concat("uid:", ::getuid()))),
                info.caller.transport, info.caller.audience};
  if (const auto run = text_of(member(info.context, "run"), "id"); !run.empty()) origin.run = run;
  origin.trace = info.trace_id;
  return origin;
}

}  // namespace tenon::audit
