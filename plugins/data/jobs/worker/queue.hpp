// A worker's statements on the queue. Each claim has a new lease, and every later write names it, so one that
// comes late changes nothing.
#pragma once

#include <set>

#include "tables.hpp"
#include "worker/settings.hpp"

namespace tenon::jobs {

struct Ticket {
  std::string id;
  std::string lease;
  auto operator<=>(const Ticket&) const = default;
};

struct Claimed {
  Ticket ticket;
  std::string name;
  std::uint32_t attempt = 0;
  bool last_attempt = false;
  bool serial = false;
  std::string caller;
  /// JSON. A large payload is left out, so that a claim's rows stay small.
  std::optional<std::string> payload;
  std::optional<std::string> progress;
};

/// How an attempt ended.
struct Settlement {
  enum class Kind : std::uint8_t {
    done,
    retry,
    dead,
    unstarted,    ///< It goes back as if it had never been claimed.
    interrupted,  ///< It goes back, and the attempt does not count against it.
  };
  Ticket ticket;
  Kind kind = Kind::done;
  /// The result's JSON, or the error.
  std::optional<std::string> text;
  bool serial = false;
  std::int64_t delay_ms = 0;
};

/// For the attempt's own transaction: a `conflict` if the lease is lost.
db::Batch completion(const Ticket& ticket, const std::optional<std::string>& result, bool serial);

/// Safe to use from any thread.
class Queue {
 public:
  Queue(const Link& link, db::Dialect dialect, const Settings& settings)
      : link_(link), postgres_(dialect == db::Dialect::postgres), settings_(settings) {}

  /// Up to `count` jobs with one of those names, the most urgent first.
  Result<std::vector<Claimed>> claim(const std::vector<std::string>& names, std::size_t count) const;
  /// Records that its handler is about to run. A lost attempt counts against a job only after this.
  Result<> mark_started(const Ticket& ticket) const;
  Result<std::string> payload_of(const Ticket& ticket) const;
  /// Gives those that are still this worker's.
  Result<std::set<Ticket>> renew(const std::vector<Ticket>& tickets) const;
  Result<> settle(const std::vector<Settlement>& settlements) const;

  /// Lets delayed jobs go, takes back those whose leases ran out, but for `own`, and deletes old ones. Gives
  /// whether more of that is left.
  Result<bool> tend(const std::vector<Ticket>& own) const;

  /// SQL that follows a column: it is one of the strings of a JSON list.
  std::string among(std::string_view parameter) const;

 private:
  /// Runs a batch whose statements must walk their indexes.
  Result<std::vector<db::Rows>> by_index(db::Batch batch) const;
  /// SQL that follows a column: it is one of the ids that `query` finds and that nobody has locked.
  std::string among_free(std::string_view query) const;

  Link link_;
  bool postgres_;
  Settings settings_;
};

}  // namespace tenon::jobs
