#include "apis/openai/ollama.hpp"

namespace tenon::providers {
namespace {

constexpr std::string_view first_words = "7qz9x";

/// The request with a short exchange before its first one. Ollama drops the oldest messages first, so it
/// keeps that exchange only if all fits. It is asked only to fill in its template, which spares its cache.
std::string with_a_first_exchange(std::string_view request) {
  Json probe = parse_json(request).value_or(Json::object());
  Json& messages = probe["messages"];
  const auto first =
      std::ranges::find_if(messages, [](const Json& it) { return text_of(it, "role") != "system"; });
  messages.insert(first, {Json{{"role", "user"}, {"content", first_words}},
                          Json{{"role", "assistant"}, {"content", "."}}});
  probe.merge_patch(
      {{"_debug_render_only", true}, {"stream", false}, {"stream_options", nullptr}, {"max_tokens", 1}});
  return dump(probe);
}

/// A server that cannot answer the question gives a failure, since its answer cannot be trusted.
Result<tl::expected<bool, Failure>> fits_whole(const Call& call, const Connection& connection,
                                               const Asked<Step>& asked, std::string_view request,
                                               const Usage& usage) {
  std::string text;
  TENON_TRY(broken, connection.post(call, chat_api.url(asked), with_a_first_exchange(request),
                                    [&](std::string_view bytes) {
                                      text += bytes;
                                      return Appetite::more;
                                    }));
  if (broken) return tl::expected<bool, Failure>(tl::unexpect, std::move(*broken));
  const Json reply = parse_json(text).value_or(Json());
  // An Ollama that does not know the option answers instead, and then its count tells.
  return contains(text_of(member(reply, "_debug_info"), "rendered_template"), first_words) ||
         count_of(member(reply, "usage"), "prompt_tokens") > usage.input;
}

}  // namespace

Result<std::optional<Failure>> find_ollamas_loss(const Call& call, const Connection& connection,
                                                 const Asked<Step>& asked, std::string_view request,
                                                 const Usage& usage) {
  const auto size = ollamas_context(asked.endpoint.base_url, asked.id,
                                    [&](const std::string& url) { return connection.get(call, url, 3000); });
  const auto loss = [&](std::string_view what) {
    return Failure{Fault::overflow,
                   concat(what, size ? concat(": its context holds ", *size, " tokens") : ""),
                   "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or shorten the prompt."};
  };
  if (size && usage.input + usage.output > *size)
    return loss("it dropped the prompt's start while it answered");
  // Each token has a byte, and half of the room is left for the template's own words.
  if (size && request.size() * 2 < *size) return std::nullopt;
  TENON_TRY(fits, fits_whole(call, connection, asked, request, usage));
  if (!fits) return fits.error();
  if (*fits) return std::nullopt;
  return loss("it dropped a part of the prompt");
}

}  // namespace tenon::providers
