#include "feeds.hpp"
#include "routes.hpp"

namespace tenon::api {
namespace {

Result<> open_events(const server::Request& request, const Pending& call) {
  TENON_TRY(asked, count_in(request.queried("after"), "after", 0));
  TENON_TRY(after, count_in(request.header("last-event-id"), "Last-Event-ID", asked));
  Follower follower{call, after};
  bool begun = false;
  const auto begin = [&] {
    if (!std::exchange(begun, true)) server::begin(*call, server::event_stream(true));
  };
  Request reading{.kind = "service",
                  .name = std::string(agent::read_service.name),
                  .input = encode(agent::Reading{std::string(request.param("id")), after})};
  reading.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    begin();
    follower.offer(seq_of(event), run_event_text(event));
  };
  TENON_TRY(reply, call->call(std::move(reading)));
  TENON_TRY(run, decode<agent::Summary>(std::move(reply.json)));
  if (goes_on(run.status)) {
    begin();
    call->state<Feeds>().follow(run.id, std::move(follower));
  } else {
    // With nothing sent, this status tells an EventSource not to come back.
    call->finish(Result<Reply>(server::reply({204})));
  }
  return {};
}

}  // namespace

void add_events_route(Module& module) {
  module.state<Feeds>();
  server::route(module, "GET /v1/runs/{id}/events",
                {.description = "A run's events as server-sent events, from Last-Event-ID or ?after= on"},
                [](const server::Request& request, const Pending& call) {
                  if (auto opened = open_events(request, call); !opened)
                    call->finish(std::move(opened.error()));
                })
      .audience(Audience::staff);
}

}  // namespace tenon::api
