#include "contributions.hpp"
#include "log.hpp"
#include "setup.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::channels {
namespace {

struct Listed {
  std::string name;
  std::string adapter;
  std::string inbound;
  std::vector<std::string> capabilities;
  static constexpr auto fields =
      tenon::fields(field("name", &Listed::name), field("adapter", &Listed::adapter),
                    field("inbound", &Listed::inbound, "What comes of an event"),
                    field("capabilities", &Listed::capabilities));
};

struct SendInput {
  std::string channel;
  std::string to;
  std::optional<std::string> text;
  std::optional<std::string> subject;
  std::optional<std::string> html;
  std::optional<std::string> conversation;
  static constexpr auto fields = tenon::fields(
      field("channel", &SendInput::channel).positional(), field("to", &SendInput::to).positional(),
      field("text", &SendInput::text, "By default the standard input").positional(),
      field("subject", &SendInput::subject), field("html", &SendInput::html, "Beside the text"),
      field("conversation", &SendInput::conversation));
};

struct LogInput {
  std::string channel;
  std::optional<std::string> conversation;
  std::uint32_t limit = 20;
  static constexpr auto fields = tenon::fields(field("channel", &LogInput::channel).positional(),
                                               field("conversation", &LogInput::conversation),
                                               field("limit", &LogInput::limit).range(1, 1000).defaulted());
};

Result<std::vector<Listed>> list_typed(const Nothing& /*input*/, Call& call) {
  std::vector<Listed> channels;
  for (const auto& name : channel_names(call)) {
    TENON_TRY(setup, setup_of(name, call));
    Listed& listed =
        channels.emplace_back(Listed{name, setup.adapter, setup.job.value_or(setup.run ? "run" : "nothing")});
    const Capabilities can = setup.sender.value_or(Part()).capabilities;
    for (const auto& [able, word] : {std::pair(setup.sender.has_value(), "sends"),
                                     {setup.receiver.has_value(), "receives"},
                                     {can.subjects, "subjects"},
                                     {can.html, "html"},
                                     {can.data, "data"}}) {
      if (able) listed.capabilities.emplace_back(word);
    }
  }
  return channels;
}

Result<Entry> send_typed(const SendInput& input, Call& call) {
  TENON_TRY(text, input.text ? *input.text : call.read_all().map(decode_text).map(as_utf8));
  if (trim(text).empty())
    return fail(Code::validation, "the message is empty",
                "Give its text as a word, or on the standard input.");
  return send_message(
      {input.channel, {input.to, std::move(text), input.subject, input.html, input.conversation}}, call);
}

Result<std::vector<Entry>> log_typed(const LogInput& input, Call& call) {
  if (!is_name(input.channel) || !is_name(input.conversation.value_or("any")))
    return fail(Code::validation, "a name has 1 to 512 bytes, and no NUL", "Correct it.");
  std::vector<Json> params{input.channel, input.limit};
  if (input.conversation) params.emplace_back(*input.conversation);
  TENON_TRY(found, entries_where(call,
                                 concat("channel = $1", input.conversation ? " AND conversation = $3" : "",
                                        " ORDER BY created DESC LIMIT $2"),
                                 std::move(params)));
  if (found.empty()) TENON_CHECK(setup_of(input.channel, call));
  std::vector<Entry> entries;
  entries.reserve(found.size());
  for (Logged& logged : found) entries.push_back(std::move(logged.entry));
  return entries;
}

std::string log_text(const std::vector<Entry>& entries) {
  std::string text;
  for (const Entry& it : entries) {
    text += concat(it.created, ' ', name_of(it.state), it.state == State::received ? " from " : " to ",
                   it.party, it.remark ? concat(" (", *it.remark, ')') : "", "\n  ",
                   join(split(trim(it.text), '\n'), "\n  "), '\n');
  }
  return text.empty() ? "No messages.\n" : printable(text);
}

std::string sent_text(const Entry& entry) {
  if (entry.state == State::sent) return concat("Sent, as ", entry.id, ".\n");
  return concat("Not sent yet: ", printable(entry.remark.value_or("")), ".\nIt is queued as ", entry.id,
                ", and `tenon worker` tries it again.\n");
}

}  // namespace

void add_verbs(Module& module) {
  module.verb("channel list", "List the channels, and check their settings", list_typed).read_only();
  module.verb("channel send", "Send a message", send_typed).render(sent_text);
  module.verb("channel log", "Show a channel's messages, the newest first", log_typed)
      .read_only()
      .render(log_text);
}

}  // namespace tenon::channels
