// An event's row and its job are one commit. So what was acknowledged is handled, and a repeat does nothing.

#include "contributions.hpp"
#include "log.hpp"
#include "setup.hpp"
#include "tenon/contracts/agent_jobs.hpp"
#include "tenon/support/transactions.hpp"

namespace tenon::channels {
namespace {

constexpr std::uint64_t most_request_bytes = std::uint64_t{1} << 20;

Result<> check_event(const Event& event) {
  const auto wrong = [](const char* member) {
    return fail(Code::validation, concat("an event's `", member, "` has 1 to 512 bytes, and no NUL"),
                "Correct the sender.");
  };
  if (!is_name(event.id)) return wrong("id");
  if (!is_name(event.from) && (event.type == EventType::message || !event.from.empty())) return wrong("from");
  if (event.conversation && !is_name(*event.conversation)) return wrong("conversation");
  if (event.type == EventType::status && !is_name(event.about.value_or(""))) return wrong("about");
  return {};
}

Result<agent::Task> task_for(Inbound inbound, const Json& run) {
  Json wanted = run;
  wanted["text"] =
      concat("The message above came in on the channel '", inbound.channel,
             "'. Its sender sees only what you send with channel_reply.\n\n", text_of(run, "instructions"));
  TENON_TRY(task, decode<agent::Task>(std::move(wanted)));
  Event& event = inbound.event;
  task.attachments = {
      {.text = concat("From: ", event.from, event.subject ? "\nSubject: " + *event.subject : "", "\n\n",
                      std::exchange(event.text, {})),
       .untrusted = true}};
  task.thread = inbound.thread;
  task.lane = Lane::conversation;
  task.validate = false;  // A reply is a change, and should not wait for the project's tests.
  if (!task.context) task.context = Json::object();
  (*task.context)[std::string(context_key)] = encode(inbound);
  return std::move(task);
}

/// Gives whether it is new.
Result<bool> accept_event(const Setup& setup, const Event& event, Handle transaction, const Call& call) {
  const std::string& channel = setup.channel.name;
  const Entry entry{.id = db::nanoid(),
                    .channel = channel,
                    .conversation = event.conversation.value_or(event.from),
                    .party = event.from};
  TENON_TRY(added, db::run(call, {.statements = {entry_added(entry, event.id, encode(event))},
                                  .transaction = transaction}));
  if (added.at(0).changes == 0) return false;
  if (event.type == EventType::status)
    TENON_CHECK(db::run(call, {.statements = {status_noted(channel, event)}, .transaction = transaction}));
  const Inbound inbound{channel, concat("channel:", channel, ':', entry.conversation), event};
  if (setup.job) {
    TENON_CHECK(
        call.use(jobs::enqueue_service,
                 {{.transaction = transaction, .serial = inbound.thread}, *setup.job, encode(inbound)}));
  } else if (event.type == EventType::message) {
    TENON_TRY(task, task_for(inbound, *setup.run));
    TENON_CHECK(agent::enqueue_run(call, task, {.transaction = transaction}));
  }
  return true;
}

Result<Accepted> accept_events(const Setup& setup, const std::vector<Event>& events,
                               std::optional<Handle> transaction, const Call& call) {
  return db::within_transaction(call, transaction, [&](Handle open) -> Result<Accepted> {
    Accepted counts;
    for (const Event& event : events) {
      TENON_TRY(fresh, accept_event(setup, event, open, call));
      ++(fresh ? counts.accepted : counts.duplicates);
    }
    return counts;
  });
}

Result<Accepted> receive_events(const Receive& wanted, Call& call) {
  TENON_TRY(setup, setup_of(wanted.channel, call));
  const CallInfo info = call.info();
  if (info.from_confined && (setup.receiver ? setup.receiver : setup.sender)->module != info.from) {
    return fail(Code::forbidden, concat("the adapter of channel '", wanted.channel, "' is another module's"),
                "Feed only the channels of your own adapter.");
  }
  if (!setup.listens())
    return fail(Code::validation, concat("the channel '", wanted.channel, "' takes nothing in"),
                "Give it `run` or `job` in the settings.");
  for (const Event& event : wanted.events) TENON_CHECK(check_event(event));
  return accept_events(setup, wanted.events, wanted.transaction, call);
}

Result<Reply> take_request(const server::Request& request, Call& call) {
  const std::string name(request.param("channel"));
  // A stranger learns nothing of the settings, and a true sender tries again.
  const auto own_fault = [&](const Error& error) {
    call.log_error("channel '", name, "': ", error.message, ". ", error.hint);
    return fail(Code::unavailable, "the channel cannot take this now",
                "Send it again later. The server's log has the cause.");
  };
  const auto setup = setup_of(name, call);
  if (!setup && setup.error().code != Code::not_found) return own_fault(setup.error());
  if (!setup || !setup->receiver || !setup->listens())
    return fail(Code::not_found, concat("no channel takes requests at ", request.path),
                "A channel needs `run` or `job` for that.");
  auto reply = call.call({.kind = std::string(receiver_kind),
                          .name = setup->adapter,
                          .input = encode(Receiving{setup->channel, request}),
                          .bytes = call.bytes(),
                          .options = {.module = setup->receiver->module}});
  if (!reply && has(std::array{Code::unauthorized, Code::forbidden, Code::validation}, reply.error().code))
    return reply;
  const auto received = reply.and_then([](Reply& given) { return decode<Received>(std::move(given.json)); });
  if (!received) return own_fault(received.error());
  for (const Event& event : received->events) TENON_CHECK(check_event(event));
  const auto counts = accept_events(*setup, received->events, {}, call);
  if (!counts) return own_fault(counts.error());
  return received->response ? server::reply(*received->response, std::move(reply->bytes))
                            : server::json_reply(encode(*counts), 202);
}

}  // namespace

void add_inbound(Module& module) {
  module.service(receive, receive_events).serves_confined();
  for (const char* method : {"GET", "POST"}) {
    server::route(module, concat(method, " /v1/channels/{channel}"),
                  {.description = "Events for a channel, whose adapter checks the sender",
                   .open = true,
                   .max_body_bytes = most_request_bytes},
                  take_request);
  }
}

}  // namespace tenon::channels
