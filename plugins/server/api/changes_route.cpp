// Tells a client which of its lists to read again.

#include <set>
#include <thread>

#include "common/changes.hpp"
#include "routes.hpp"
#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/stale_settings.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::api {
namespace {

using changes::Topic;
using Topics = std::set<Topic>;

constexpr std::uint32_t round_ms = 1000;
/// The changes within this time share an event, so a busy queue does not keep a client reading.
constexpr std::chrono::milliseconds shortest_pause{100};

Topics every_topic() {
  Topics all;
  for (const char* name : names_of(Topic())) all.insert(enum_named<Topic>(name).value());
  return all;
}

/// Finds what changes without a write to the database: the files of modules and settings, a run whose process
/// has died, and an approval that has expired. With no run going, it asks the database nothing.
class SilentChanges {
 public:
  explicit SilentChanges(const Call& call) : call_(call) {}

  /// `topics` holds what has been announced.
  void add_to(Topics& topics) {
    if (differs(revision_, call_.use(host::revision).value_or(0))) topics.insert(Topic::modules);
    const auto stale = call_.use(host::stale_settings);
    if (differs(stale_settings_, stale ? *stale : std::vector{stale.error().message}))
      topics.insert(Topic::settings);
    if (first_expiry_ && *first_expiry_ < utc_text(now_ms())) topics.insert(Topic::runs);
    if (topics.contains(Topic::runs)) first_expiry_ = find_first_expiry();
    if ((topics.contains(Topic::runs) || !running_.empty()) && differs(running_, find_running()))
      topics.insert(Topic::runs);
  }

 private:
  static constexpr agent::Listing recent{.limit = 200};

  template <class Value>
  static bool differs(Value& known, const std::type_identity_t<Value>& present) {
    return std::exchange(known, present) != present;
  }

  std::vector<std::string> find_running() const {
    std::vector<std::string> ids;
    for (agent::Summary& run : call_.use(agent::list, recent).value_or(agent::Runs()).runs) {
      if (run.status == agent::Status::running) ids.push_back(std::move(run.id));
    }
    return ids;
  }

  std::optional<std::string> find_first_expiry() const {
    const auto found = call_.use(agent::approvals, recent);
    if (!found || found->approvals.empty()) return std::nullopt;
    return std::ranges::min_element(found->approvals, {}, &agent::Approval::expires)->expires;
  }

  const Call& call_;
  std::uint64_t revision_ = 0;
  std::vector<std::string> stale_settings_;
  std::vector<std::string> running_;
  std::optional<std::string> first_expiry_;
};

Topics topics_in(const db::Heard& heard) {
  if (heard.missed) return every_topic();
  Topics topics;
  for (const std::string& name : heard.payloads) {
    if (const auto topic = enum_named<Topic>(name)) topics.insert(*topic);
  }
  return topics;
}

Result<Reply> stream_changes(const server::Request& /*request*/, Call& call) {
  TENON_TRY(subscription, call.use(db::listen, {std::string(changes::channel)}));
  server::begin(call, server::event_stream(true));
  SilentChanges silent(call);
  // The client may have missed anything before it came.
  for (Topics topics = every_topic();;) {
    silent.add_to(topics);
    if (!topics.empty()) {
      server::send(call, server::event_text({{"topics", encode(std::vector(topics.begin(), topics.end()))}}));
      std::this_thread::sleep_for(shortest_pause);
    }
    TENON_TRY(heard, call.use(db::wait, {subscription.handle, round_ms}));
    topics = topics_in(heard);
  }
}

}  // namespace

void add_changes_route(Module& module) {
  server::route(module, "GET /v1/changes",
                {.description = "Server-sent events that name the lists which have changed"}, stream_changes)
      .audience(Audience::staff);
}

}  // namespace tenon::api
