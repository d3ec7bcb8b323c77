// Publishing an event, and delivering it at once or as a job.
#include "tenon/contracts/events.hpp"
#include "tenon/contracts/jobs.hpp"
#include "tenon/support/glob.hpp"
#include "tenon/tenon.hpp"

namespace tenon::events {
namespace {

struct Subscriber : Subscription {
  std::string module;
  std::string name;
  static constexpr auto fields =
      std::tuple_cat(tenon::fields(field("module", &Subscriber::module), field("name", &Subscriber::name)),
                     Subscription::fields);
};

struct Delivery {
  std::string module;
  std::string subscriber;
  std::string event;
  Json payload;
  static constexpr auto fields =
      tenon::fields(field("module", &Delivery::module), field("subscriber", &Delivery::subscriber),
                    field("event", &Delivery::event), field("payload", &Delivery::payload));
};

constexpr jobs::Job<Delivery> delivery_job{"events.deliver", "Takes an event to one durable subscriber"};

Result<std::vector<Subscriber>> list_subscribers(const Nothing& /*input*/, Call& call) {
  TENON_TRY(declared, call.use(host::contributions, {std::string(subscriber_kind)}));
  std::vector<Subscriber> subscribers;
  for (const Json& descriptor : declared) {
    auto subscriber = decode<Subscriber>(descriptor);
    if (subscriber) subscribers.push_back(std::move(*subscriber));
    if (!subscriber)
      call.log_warning("a subscriber of module '", text_of(descriptor, "module"),
                       "' is left out: ", subscriber.error().message);
  }
  return subscribers;
}

Result<> deliver(const Delivery& delivery, std::optional<Handle> transaction, const Call& call) {
  return call.call<void>(subscriber_kind, delivery.subscriber,
                         Event{delivery.event, delivery.payload, transaction}, {.module = delivery.module});
}

Result<> publish_event(const Event& event, Call& call) {
  const std::string own = call.info().from.value_or("") + '.';
  if (!event.name.starts_with(own))
    return fail(Code::forbidden, concat("the event '", event.name, "' is not this module's to publish"),
                concat("Start its name with ", own));
  TENON_TRY(subscribers, list_subscribers({}, call));
  for (const Subscriber& it : subscribers) {
    if (std::ranges::none_of(it.events,
                             [&](const std::string& glob) { return name_matches(glob, event.name); }))
      continue;
    const Delivery delivery{it.module, it.name, event.name, event.payload};
    if (it.durable) {
      TENON_CHECK(jobs::enqueue(call, delivery_job, delivery, {.transaction = event.transaction}));
    } else if (const auto heard = deliver(delivery, event.transaction, call); !heard) {
      call.log_warning("the subscriber '", it.name, "' of module '", it.module, "' failed at ", event.name,
                       ": ", heard.error().message);
    }
  }
  return call.proceed();
}

}  // namespace
}  // namespace tenon::events

TENON_MODULE(module) {
  using namespace tenon::events;
  module.service(publish, publish_event).serves_confined();
  module.verb("event subscribers", "List who subscribes to which events", list_subscribers).read_only();
  tenon::jobs::handle(module, delivery_job, [](const tenon::jobs::Attempt<Delivery>& job, tenon::Call& call) {
    return deliver(job.payload, job.transaction, call);
  }).set("internal", true);
}
