// The `channels` module: messages to and from people, through adapters.
//
// A channel is a member of the setting `channels`. It names an adapter, which any module can contribute.
#pragma once

#include "tenon/contracts/server.hpp"
#include "tenon/support/declaring.hpp"

namespace tenon::channels {

struct Message {
  std::string to;
  std::string text;
  std::optional<std::string> subject;
  std::optional<std::string> html;
  std::optional<std::string> conversation;
  std::optional<std::string> in_reply_to;
  std::optional<Json> data;
  static constexpr auto fields =
      tenon::fields(field("to", &Message::to, "In the adapter's form, such as a mail address").not_empty(),
                    field("text", &Message::text).not_empty(), field("subject", &Message::subject),
                    field("html", &Message::html, "Beside the text"),
                    field("conversation", &Message::conversation, "By default `to`"),
                    field("inReplyTo", &Message::in_reply_to, "An inbound event's id"),
                    field("data", &Message::data, "For an adapter that takes more"));
};

enum class EventType : std::uint8_t {
  message,
  status,  ///< Of a message that was sent.
  other,   ///< Only a channel's `job` gets it.
};
constexpr auto names_of(EventType /*any*/) {
  return std::array{"message", "status", "other"};
}

struct Event {
  EventType type = EventType::message;
  std::string id;
  std::string from;
  std::string text;
  std::optional<std::string> subject;
  std::optional<std::string> conversation;
  std::optional<std::string> about;
  std::optional<Json> data;
  static constexpr auto fields = tenon::fields(
      field("type", &Event::type).defaulted(),
      field("id", &Event::id, "The sender's. A second event of the channel with this id is dropped"),
      field("from", &Event::from, "Where a reply goes").defaulted(),
      field("text", &Event::text, "Of a status, a word such as delivered").defaulted(),
      field("subject", &Event::subject), field("conversation", &Event::conversation, "By default `from`"),
      field("about", &Event::about, "Of a status: the message's id, or its externalId"),
      field("data", &Event::data, "Whatever else arrived"));
};

/// The payload of a channel's `job`. Beneath a run that a message woke, the run context has it as "channel",
/// without the event's text.
struct Inbound {
  std::string channel;
  std::string thread;
  Event event;
  static constexpr auto fields = tenon::fields(
      field("channel", &Inbound::channel), field("threadId", &Inbound::thread, "One for each conversation"),
      field("event", &Inbound::event));
};

inline constexpr std::string_view context_key = "channel";

// Services.

enum class State : std::uint8_t {
  received,
  sending,  ///< Its first attempt runs, or was killed.
  queued,   ///< `tenon worker` will try it.
  sent,
  failed,
};
constexpr auto names_of(State /*any*/) {
  return std::array{"received", "sending", "queued", "sent", "failed"};
}

struct Entry {
  std::string id;
  std::string created;
  std::string channel;
  std::string conversation;
  State state = State::received;
  std::string party;
  std::string text;
  std::optional<std::string> remark;
  static constexpr auto fields = tenon::fields(
      field("id", &Entry::id), field("created", &Entry::created, "In UTC"), field("channel", &Entry::channel),
      field("conversation", &Entry::conversation), field("state", &Entry::state),
      field("party", &Entry::party, "The sender or the recipient"), field("text", &Entry::text),
      field("remark", &Entry::remark, "The last failure, or the last status that arrived"));
};

struct Send {
  std::string channel;
  Message message;
  std::optional<Handle> transaction;
  static constexpr auto fields = tenon::fields(
      field("channel", &Send::channel), field("message", &Send::message),
      field("transaction", &Send::transaction, "From db.begin. It is then only queued, if that commits"));
};

/// It makes one attempt now. After a failure that may pass it is `queued`, and any other failure is the
/// error. A confined module needs the permission `network`.
inline constexpr Service<Send, Entry> send{"channels.send", "Sends a message, at least once"};

struct Words {
  std::string text;
  static constexpr auto fields =
      tenon::fields(field("text", &Words::text, "All that they will read").not_empty());
};

/// It sends nothing.
inline constexpr Service<Words, Send> reply_to_run{
    "channels.replyToRun", "Addresses a text to the sender of the message that woke this run"};

struct Receive {
  std::string channel;
  std::vector<Event> events;
  std::optional<Handle> transaction;
  static constexpr auto fields =
      tenon::fields(field("channel", &Receive::channel), field("events", &Receive::events),
                    field("transaction", &Receive::transaction, "From db.begin"));
};

struct Accepted {
  std::uint32_t accepted = 0;
  std::uint32_t duplicates = 0;
  static constexpr auto fields =
      tenon::fields(field("accepted", &Accepted::accepted), field("duplicates", &Accepted::duplicates));
};

/// For an adapter that fetches its events. A confined module feeds only the channels of its own adapters.
inline constexpr Service<Receive, Accepted> receive{
    "channels.receive", "Deduplicates events and enqueues them, in one transaction"};

// Adapters. Both kinds are named after the adapter, and it may have either alone.

struct Channel {
  std::string name;
  Json settings;
  static constexpr auto fields =
      tenon::fields(field("name", &Channel::name),
                    field("settings", &Channel::settings,
                          "Its members that are the adapter's. They have passed its schema"));
};

/// The members of an adapter's descriptor. A message that needs more than it has is refused before it is
/// queued.
struct Capabilities {
  bool subjects = false;
  bool html = false;
  bool data = false;
  std::uint32_t max_text_bytes = 1 << 20;
  std::optional<Json> settings_schema;
  static constexpr auto fields = tenon::fields(
      field("subjects", &Capabilities::subjects), field("html", &Capabilities::html),
      field("data", &Capabilities::data), field("maxTextBytes", &Capabilities::max_text_bytes).defaulted(),
      field("settingsSchema", &Capabilities::settings_schema));
};

struct Sending {
  Channel channel;
  std::string id;
  Message message;
  static constexpr auto fields =
      tenon::fields(field("channel", &Sending::channel),
                    field("id", &Sending::id, "The same in each attempt: digits and small letters"),
                    field("message", &Sending::message));
};

struct Sent {
  std::optional<std::string> external_id;
  std::optional<Json> error;
  bool retryable = false;
  static constexpr auto fields =
      tenon::fields(field("externalId", &Sent::external_id, "The other side's name for it"),
                    field("error", &Sent::error, "It was not sent: code, message and hint"),
                    field("retryable", &Sent::retryable, "Another attempt may succeed"));
};

inline Sent not_sent(const Error& error, bool retryable) {
  return {{}, error_to_json(error), retryable};
}

/// `Result<Sent>(const Sending&, Call&)` makes one attempt. An error counts as not sent, and as retryable if
/// it is `unavailable`, `timeout`, `cancelled` or `db_busy`.
inline constexpr std::string_view sender_kind = "channelSender";

struct Receiving {
  Channel channel;
  server::Request request;
  static constexpr auto fields =
      tenon::fields(field("channel", &Receiving::channel), field("request", &Receiving::request));
};

struct Received {
  std::vector<Event> events;
  std::optional<server::Response> response;
  static constexpr auto fields =
      tenon::fields(field("events", &Received::events).defaulted(),
                    field("response", &Received::response,
                          "In place of the 202, with the result's bytes: for a challenge"));
};

/// `Result<Received>(const Receiving&, Call&)` gets each GET and POST to /v1/channels/NAME, with its body as
/// the bytes. Anyone can send those, so it must check the sender, and else fail with `unauthorized`.
inline constexpr std::string_view receiver_kind = "channelReceiver";

/// `kind` is one of the two above.
template <class Function>
auto adapter(Module& module, std::string_view kind, std::string name, const Capabilities& capabilities,
             Function function) {
  auto declared = module.contribute(std::string(kind), std::move(name), std::move(function));
  tenon::detail::set_members(declared, encode(capabilities));
  return declared;
}

}  // namespace tenon::channels
