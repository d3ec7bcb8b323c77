#include "truncation.hpp"

#include "contexts.hpp"

namespace tenon::model {
namespace {

/// Prose has about four letters a token and code about three. No tokenizer reaches six.
constexpr std::size_t most_letters_a_token = 6;
constexpr std::size_t usual_letters_a_token = 4;
/// A smaller count is no full context, but a server that counts only what its cache lacked, or nothing.
constexpr std::uint64_t least_telling_count = 500;

/// A run of one letter, such as an indent, may be a single token.
std::size_t letters_in(std::string_view text) {
  std::size_t count = 0;
  char last = 0;
  for (const char byte : text) {
    const bool continues_a_letter = (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
    if (byte != last && !continues_a_letter) ++count;
    last = byte;
  }
  return count;
}

/// Only of what every server shows its model: no reasoning, pictures or schemas.
std::size_t letters_of_prompt(std::string_view prompt) {
  std::size_t count = 0;
  for (const auto line : split(prompt, '\n')) {
    const Json item = parse_json(line).value_or(Json());
    count += letters_in(text_of(item, "system"));
    for (const Json& tool : member(item, "tools")) count += letters_in(text_of(tool, "description"));
    for (const Json& part : member(item, "parts")) {
      const auto type = text_of(part, "type");
      if (type != "image" && type != "reasoning") count += letters_in(text_of(part, "text"));
    }
  }
  return count;
}

}  // namespace

Result<std::optional<Failure>> find_truncation(Call& call, const Resolved& model, const Usage& usage) {
  const auto most_letters = usage.input * most_letters_a_token;
  if (usage.input < least_telling_count || call.bytes().size() <= most_letters) return std::nullopt;
  const std::size_t letters = letters_of_prompt(call.bytes());
  if (letters <= most_letters) return std::nullopt;
  const std::size_t tokens = letters / usual_letters_a_token;
  auto& contexts = call.state<Contexts>();
  TENON_TRY(served, contexts.served(call, model, contexts.remembered(call, model).has_value()));
  const std::string counted =
      concat("provider '", model.provider, "' read ", usage.input, " tokens of a prompt of about ", tokens);
  if (!served)
    call.log_warning(counted, ". If it dropped the rest, set the model's contextTokens to its real limit.");
  if (!served || letters / 3 <= *served) return std::nullopt;
  return Failure{Fault::overflow, concat(counted, ", and dropped the rest: its context holds ", *served),
                 "Give the server a larger context, or shorten the prompt."};
}

}  // namespace tenon::model
