// The entries of records.
#include "common/redaction.hpp"
#include "contributions.hpp"
#include "tables.hpp"

namespace tenon::audit {
namespace {

constexpr std::size_t longest_value_text = std::size_t{16} << 10;

Json members_that_differ(const Json& these, const Json& others) {
  Json differing = Json::object();
  for (const auto& [name, value] : these.items()) {
    if (!others.contains(name) || others[name] != value) differing[name] = value;
  }
  return differing;
}

Result<> record_change(const NewChange& given, Call& call) {
  if (given.old_value == given.new_value) return {};
  const CallInfo info = call.info();
  const auto kept = [&](const std::optional<Json>& value,
                        const std::optional<Json>& other) -> std::optional<Json> {
    if (!value) return std::nullopt;
    // The whole is redacted, since one member may say that another is a secret.
    Json safe =
        call.state<Redactor>().value({{"key", given.key}, {"value", *value}}, longest_value_text)["value"];
    if (!other || !other->is_object() || !safe.is_object()) return safe;
    Json differing = members_that_differ(*value, *other);
    for (const auto& [name, item] : differing.items()) item = std::move(safe[name]);
    return differing;
  };
  const Change change{origin_of(info),
                      info.from.value_or(""),
                      given.type,
                      given.key,
                      kept(given.old_value, given.new_value),
                      kept(given.new_value, given.old_value)};
  db::Batch batch{.transaction = given.transaction};
  batch.statements.push_back(
      insertion("audit_changes", change, {change.module, change.type, change.key}, encode(change)));
  return call.use(db::execute, batch).map([](const auto&) {});
}

Result<std::vector<Change>> find_changes(const ChangeQuery& query, Call& call) {
  const CallInfo info = call.info();
  return select_entries(call, "audit_changes", query,
                        {{"type =", query.type},
                         {"key =", query.key},
                         {"module =", query.module},
                         {"module =", info.from_confined ? info.from : std::nullopt}})
      .and_then(decode<std::vector<Change>>);
}

std::string changes_text(const std::vector<Change>& entries) {
  std::string text = entries.empty() ? "No change matches.\n" : "";
  for (const Change& it : entries) {
    text += concat(it.id, "  ", it.time, "  ", it.actor, " by ", it.transport, "  ", it.module, ": ", it.type,
                   ' ', it.key, '\n');
    if (it.old_value) text += concat("  - ", dump(*it.old_value), '\n');
    if (it.new_value) text += concat("  + ", dump(*it.new_value), '\n');
  }
  return printable(text);
}

}  // namespace

void add_changes(Module& module) {
  module.state<Redactor>();
  module.service(record, record_change).serves_confined();
  module
      .service(changes,
               [](const ChangeQuery& wanted, Call& call) -> Result<Changes> {
                 TENON_TRY(found, find_changes(wanted, call));
                 return Changes{std::move(found)};
               })
      .read_only()
      .serves_confined();
  module
      .verb("audit changes", "List how records changed, newest first",
            [](const AsFlags<ChangeQuery>& query, Call& call) { return find_changes(query, call); })
      .read_only()
      .render(changes_text);
}

}  // namespace tenon::audit
