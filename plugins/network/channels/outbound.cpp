// A message has its row before its first attempt. Later attempts are a job's.

#include "contributions.hpp"
#include "log.hpp"
#include "setup.hpp"
#include "tenon/contracts/jobs.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/permissions.hpp"
#include "tenon/support/transactions.hpp"

namespace tenon::channels {
namespace {

struct Queued {
  std::string id;
  static constexpr auto fields = tenon::fields(field("id", &Queued::id));
};

constexpr jobs::Job<Queued> delivery{"channels.deliver", "Sends a queued message"};
/// With waits that double from two seconds to an hour, they last a day.
constexpr std::uint32_t most_attempts = 36;

Result<> check_message(const Setup& setup, const Message& message) {
  const auto lacks = [&](std::string_view what, const char* hint) {
    return fail(Code::validation, concat("the channel '", setup.channel.name, "' ", what), hint);
  };
  if (!setup.sender) return lacks("cannot send", "Use another channel, or name one in its `replyVia`.");
  const Capabilities& can = setup.sender->capabilities;
  if (message.subject && !can.subjects) return lacks("has no subjects", "Leave it out.");
  if (message.html && !can.html) return lacks("takes no HTML", "Leave it out.");
  if (message.data && !can.data) return lacks("takes no data", "Leave it out.");
  if (message.text.size() > can.max_text_bytes)
    return lacks(concat("takes texts of up to ", can.max_text_bytes, " bytes"), "Shorten it.");
  if (is_name(message.to) && is_name(message.conversation.value_or(message.to))) return {};
  return fail(Code::validation, "a recipient or a conversation has 1 to 512 bytes, and no NUL",
              "Correct it.");
}

Sent attempt_sending(const Setup& setup, const std::string& id, const Message& message, const Call& call) {
  auto sent = call.call<Sent>(sender_kind, setup.adapter, Sending{setup.channel, id, message},
                              {.module = setup.sender->module, .timeout_ms = attempt_ms});
  if (sent) return std::move(*sent);
  return not_sent(
      sent.error(),
      has(std::array{Code::unavailable, Code::timeout, Code::cancelled, Code::db_busy}, sent.error().code));
}

db::Statement outcome_noted(Entry& entry, const Sent& sent) {
  entry.state = State::sent;
  if (sent.error) entry.state = sent.retryable ? State::queued : State::failed;
  entry.remark = sent.error ? std::optional(error_from_json(*sent.error).message) : std::nullopt;
  return entry_changed(entry, sent.external_id);
}

Result<> write_and_enqueue(db::Statement row, const std::string& id, jobs::Options options,
                           const Call& call) {
  return db::within_transaction(call, options.transaction, [&](Handle open) -> Result<> {
    options.transaction = open;
    TENON_CHECK(db::run(call, {.statements = {std::move(row)}, .transaction = open}));
    TENON_CHECK(jobs::enqueue(call, delivery, {id}, options));
    return {};
  });
}

Result<> deliver(const jobs::Attempt<Queued>& job, Call& call) {
  if (!is_name(job.payload.id))
    return fail(Code::validation, "that is no message's id", "Send messages with channels.send.");
  TENON_TRY(found, entries_where(call, "id = $1 AND state IN ('queued', 'failed')", {job.payload.id}));
  if (found.empty()) return {};
  Entry& entry = found[0].entry;
  TENON_TRY(message, decode<Message>(std::move(found[0].body)));
  const auto setup = setup_of(entry.channel, call);
  const auto fit = setup.and_then([&](const Setup& it) { return check_message(it, message); });
  // This worker's settings may be behind those of the process that queued it.
  Sent sent = fit ? attempt_sending(*setup, entry.id, message, call) : not_sent(fit.error(), true);
  sent.retryable = sent.retryable && job.attempt < most_attempts;
  TENON_CHECK(db::run(call, {{outcome_noted(entry, sent)}}));
  if (!sent.error) return {};
  Error error = error_from_json(*sent.error);
  error.code = sent.retryable ? Code::unavailable : Code::forbidden;  // The second makes a dead letter.
  return fail(std::move(error));
}

Result<Send> address_reply(const Words& words, Call& call) {
  const auto inbound = decode<Inbound>(member(call.info().context, context_key));
  if (!inbound)
    return fail(Code::conflict, "no channel's message started this run",
                "Answer in your own words, without this tool.");
  TENON_TRY(source, setup_of(inbound->channel, call));
  TENON_TRY(carrier, setup_of(source.reply_via.value_or(inbound->channel), call));
  const Event& event = inbound->event;
  Send reply{
      carrier.channel.name,
      {.to = event.from, .text = words.text, .conversation = event.conversation, .in_reply_to = event.id}};
  if (event.subject && carrier.sender && carrier.sender->capabilities.subjects)
    reply.message.subject =
        concat(lower_case(*event.subject).starts_with("re:") ? "" : "Re: ", *event.subject);
  return reply;
}

}  // namespace

Result<Entry> send_message(const Send& wanted, Call& call) {
  TENON_CHECK(permit_network(call.info().caller));
  const Message& message = wanted.message;
  TENON_TRY(setup, setup_of(wanted.channel, call));
  TENON_CHECK(check_message(setup, message));
  Entry entry{db::nanoid(),
              utc_text(now_ms()),
              wanted.channel,
              message.conversation.value_or(message.to),
              wanted.transaction ? State::queued : State::sending,
              message.to,
              message.text};
  db::Statement row = entry_added(entry, {}, encode(message));
  if (wanted.transaction) {
    TENON_CHECK(write_and_enqueue(std::move(row), entry.id, {.transaction = wanted.transaction}, call));
    return entry;
  }
  TENON_CHECK(db::run(call, {{std::move(row)}}));
  const Sent sent = attempt_sending(setup, entry.id, message, call);
  row = outcome_noted(entry, sent);
  if (entry.state == State::queued) {
    TENON_CHECK(write_and_enqueue(std::move(row), entry.id, {.delay_seconds = 1}, call));
    return entry;
  }
  // An error now would have the caller send it again.
  if (const auto noted = db::run(call.instance(), {{std::move(row)}}); !noted)
    call.log_warning("message ", entry.id, " is ", name_of(entry.state),
                     ", which was not recorded: ", noted.error().message);
  if (sent.error) return fail(error_from_json(*sent.error));
  return entry;
}

void add_outbound(Module& module) {
  module.service(send, send_message).serves_confined();
  module.service(reply_to_run, address_reply).read_only().serves_confined();
  jobs::handle(module, delivery, deliver, {.max_attempts = most_attempts, .transactional = false});
}

}  // namespace tenon::channels
