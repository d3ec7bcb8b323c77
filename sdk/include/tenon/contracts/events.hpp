// The `events` module: one module tells of what happened, and others that it does not know of react.
//
//   events::subscribe(module, "welcome", {{"contacts.created"}}, send_welcome);
//   TENON_CHECK(call.use(events::publish, {"contacts.created", {{"id", id}}, transaction.handle}));
#pragma once

#include "tenon/module.hpp"

namespace tenon::events {

struct Event {
  std::string name;
  Json payload;
  std::optional<Handle> transaction;
  static constexpr auto fields =
      tenon::fields(field("name", &Event::name, "The publishing module's, a dot, and more").not_empty(),
                    field("payload", &Event::payload).defaulted(),
                    field("transaction", &Event::transaction, "From db.begin"));
};

inline constexpr Service<Event, void> publish{"events.publish", "Tells the subscribers of an event"};

/// `Result<>(const Event&, Call&)`, with the publisher's rights. To subscribe, a module requires nothing.
inline constexpr std::string_view subscriber_kind = "subscriber";

struct Subscription {
  std::vector<std::string> events;
  bool durable = false;
  static constexpr auto fields = tenon::fields(
      field("events", &Subscription::events, "Globs"),
      field("durable", &Subscription::durable,
            "It runs as a job, with retries and in that job's transaction. Otherwise it runs at once in the "
            "publisher's, and its failure is only logged"));
};

template <class Function>
auto subscribe(Module& module, std::string name, const Subscription& wanted, Function function) {
  return module.contribute(std::string(subscriber_kind), std::move(name), std::move(function))
      .set("events", wanted.events)
      .set("durable", wanted.durable);
}

}  // namespace tenon::events
