#include "loop/compaction.hpp"

#include "loop/results.hpp"
#include "tenon/contracts/model_catalog.hpp"
#include "tenon/support/fence.hpp"

namespace tenon::agent {
namespace {

/// An image costs about as many tokens whatever its bytes.
constexpr std::size_t image_bytes = 2000 * bytes_a_token;

constexpr const char* summary_request =
    "This is the start of a conversation between a user and an agent. Summarise it for that agent, who will "
    "go on "
    "without it: what the user asked for and ruled out, what was found, decided and changed, with file "
    "names, what "
    "failed, and what is left to do. Answer with the summary alone.";

std::vector<model::Message> messages_in(std::string_view lines) {
  std::vector<model::Message> messages;
  for (const auto line : split(lines, '\n')) {
    if (!line.empty())
      messages.push_back(parse_json(line).and_then(decode<model::Message>).value_or(model::Message{}));
  }
  return messages;
}

std::size_t weight_of(const model::Message& message) {
  std::size_t bytes = 0;
  for (const auto& part : message.parts)
    bytes += 20 + (part.type == model::PartType::image ? image_bytes : part.text.size());
  return bytes;
}

/// How many of the last messages fit `room`. They start with one of the model's, so no result loses its call.
std::size_t tail_within(const std::vector<model::Message>& messages, std::size_t room) {
  std::size_t kept = 0;
  std::size_t bytes = 0;
  for (std::size_t count = 1; count + 1 < messages.size(); ++count) {
    const auto& message = messages[messages.size() - count];
    bytes += weight_of(message);
    if (bytes > room) break;
    if (message.role == model::Role::assistant) kept = count;
  }
  return kept;
}

std::string transcript_of(std::span<const model::Message> messages, std::size_t room) {
  const std::size_t each = std::max<std::size_t>(400, room / messages.size());
  std::string text;
  for (const auto& message : messages) {
    for (const auto& part : message.parts) {
      if (part.type == model::PartType::reasoning) continue;
      text += concat("## ", name_of(message.role), part.name ? concat(", ", *part.name) : "", '\n',
                     part.type == model::PartType::image ? "(an image)" : both_ends(part.text, each), "\n\n");
    }
  }
  return both_ends(text, room);
}

/// The model's facts stay as they are where its server does not say.
void measure_context(Run& run, bool fresh) {
  const auto facts = run.call.use(model::measure, {run.model.model, fresh});
  if (facts) run.model.context_tokens = facts->context_tokens;
}

bool fills_context(const Run& run, std::size_t known_tokens) {
  const auto limit = run.model.context_tokens * 4 / 5;
  const auto unknown = std::string_view(run.conversation().lines).substr(run.conversation().known_bytes);
  if (known_tokens + unknown.size() / bytes_a_token < limit) return false;
  std::size_t bytes = 0;
  for (const auto& message : messages_in(unknown)) bytes += weight_of(message);
  return known_tokens + bytes / bytes_a_token >= limit;
}

}  // namespace

bool near_context_limit(Run& run, std::size_t preamble_bytes) {
  // Four fifths of the smallest context that servers have by default.
  constexpr std::size_t always_fits = 1600;
  const Conversation& conversation = run.conversation();
  // One message cannot be shortened, so a first request never waits for the server's limit.
  if (conversation.lines.find('\n') + 1 == conversation.lines.size()) return false;
  const auto known =
      conversation.known_tokens != 0 ? conversation.known_tokens : preamble_bytes / bytes_a_token;
  if (known + (conversation.lines.size() - conversation.known_bytes) / bytes_a_token >= always_fits)
    measure_context(run, false);
  if (!fills_context(run, known)) return false;
  // A summary costs far more than asking whether the server has grown.
  measure_context(run, true);
  return fills_context(run, known);
}

Result<bool> compact_history(Run& run, const Summarise& summarise) {
  const auto messages = messages_in(run.conversation().lines);
  if (messages.size() < 2) return false;
  measure_context(run, true);
  // A provider that has refused the prompt knows better than the settings.
  std::size_t bytes = 0;
  for (const auto& message : messages) bytes += weight_of(message);
  const std::size_t whole = std::min<std::size_t>(bytes, run.model.context_tokens * bytes_a_token);
  const std::size_t kept = tail_within(messages, whole / 5);
  const auto older = std::span(messages).first(messages.size() - kept);
  const model::Message request{
      model::Role::user,
      {{.text = fenced(transcript_of(older, std::max<std::size_t>(whole / 2, 4000)))},
       {.text = summary_request}}};
  TENON_TRY(answer, summarise(model::prompt_line(model::Preamble{std::string(fence_rule)}) +
                              model::prompt_line(request)));
  if (answer.failure)
    return fail(Code::unavailable, concat("cannot summarise the history: ", answer.failure->message),
                answer.failure->hint);
  if (trim(answer.message.text()).empty() || answer.stop == model::Stop::refusal)
    return fail(Code::unavailable, "cannot summarise the history: the model gave no summary",
                "Resume the run, if need be with another model.");

  // The user's words are never replaced by a model's account of them.
  const model::Message summary{
      model::Role::user,
      {{.text = "The conversation so far did not fit, and this is its summary."},
       {.text = answer.message.text(), .untrusted = run.conversation().untrusted},
       {.text = concat("The task, in the user's words:\n", join(run.progress().users_words, "\n\n"))}}};
  TENON_CHECK(run.journal.record({{"type", "compacted"},
                                  {"kept", kept},
                                  {"message", encode(summary)},
                                  {"usage", encode(answer.usage)}}));
  return true;
}

}  // namespace tenon::agent
