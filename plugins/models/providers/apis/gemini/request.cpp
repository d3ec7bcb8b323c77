// Gemini's generateContent. Any part keeps its "signature", and a call the "id" that the server gave it.

#include "apis/api.hpp"
#include "apis/decoders.hpp"
#include "apis/gemini/generations.hpp"
#include "apis/vertex.hpp"
#include "tenon/support/hex.hpp"

namespace tenon::providers {
namespace {

constexpr std::string_view gemini_url = "https://generativelanguage.googleapis.com/v1beta";
constexpr std::array gemini_presets{
    Preset{"gemini", gemini_url, "GEMINI_API_KEY"},
    Preset{"google", gemini_url, "GOOGLE_API_KEY"},
    Preset{.name = "vertex",
           .base_url = "https://{GOOGLE_CLOUD_LOCATION}-aiplatform.googleapis.com/v1beta1/projects/"
                       "{GOOGLE_CLOUD_PROJECT}/locations/{GOOGLE_CLOUD_LOCATION}/publishers/google",
           .key_header = "authorization",
           .key_command = vertex_token_command},
};

std::string gemini_resource(std::string_view id) {
  return concat(id.starts_with("models/") || id.starts_with("tunedModels/") ? "" : "models/", id);
}

/// An ID stays within the path, whatever it holds.
std::string gemini_method_url(const Endpoint& endpoint, std::string_view id, std::string_view method) {
  std::string path = "/";
  for (const char letter : gemini_resource(id)) {
    const bool plain = letter > ' ' && letter < '\x7F' && !contains("?#%\\", {&letter, 1}) &&
                       (letter != '/' || path.find('/', 1) == std::string::npos);
    path += plain ? concat(letter) : hex_escape('%', letter);
  }
  return url_beneath(with_vertex_host(endpoint.base_url), concat(path, ':', method), "/v1beta");
}

Json gemini_thinking(std::string_view id, Effort effort) {
  const auto level = static_cast<std::size_t>(effort);
  Json thinking{{"includeThoughts", effort != Effort::none}};
  // The Pro models cannot do without thinking, so they get their least.
  const bool pro = contains(id, "-pro");
  if (is_early_gemini(id)) {
    thinking["thinkingBudget"] = std::array{pro ? 128 : 0, 2048, 8192, 24'576}.at(level);
  } else {
    thinking["thinkingLevel"] = std::array{pro ? "LOW" : "MINIMAL", "LOW", "MEDIUM", "HIGH"}.at(level);
  }
  return thinking;
}

Json gemini_options(const Asked<Step>& asked) {
  const Step& step = asked.wanted;
  Json config = Json::object();
  if (step.max_output_tokens) config["maxOutputTokens"] = *step.max_output_tokens;
  if (step.temperature) config["temperature"] = *step.temperature;
  if (step.reasoning) config["thinkingConfig"] = gemini_thinking(asked.id, *step.reasoning);
  if (step.output_schema) {
    config["responseMimeType"] = "application/json";
    config["responseJsonSchema"] = adapt_schema(*step.output_schema, Dialect::gemini);
  }
  return {{"generationConfig", std::move(config)}};
}

Json gemini_content(std::string_view text) {
  return {{"parts", Json::array({{{"text", text}}})}};
}

Json gemini_preamble(const Asked<Step>& /*asked*/, const Preamble& preamble) {
  Json members = Json::object();
  for (const auto& [name, description, schema] : preamble.tools) {
    members["tools"][0]["functionDeclarations"].push_back(
        {{"name", name}, {"description", description}, {"parametersJsonSchema", schema}});
  }
  if (!preamble.system.empty()) members["systemInstruction"] = gemini_content(preamble.system);
  return members;
}

/// The members that a call and its result share.
Json gemini_function(const Part& part) {
  Json function{{"name", *part.name}};
  if (const Json& id = native_of(part, "id"); id.is_string()) function["id"] = id;
  return function;
}

/// Returns nothing for a part that does not go back.
std::string gemini_part(const Part& part, bool must_be_signed) {
  Json signature = native_of(part, "signature");
  if (signature.is_null() && must_be_signed) signature = foreign_signature;
  Json block = Json::object();
  if (signature.is_string() && part.type != PartType::result)
    block["thoughtSignature"] = std::move(signature);
  switch (part.type) {
    case PartType::reasoning:
      if (block.empty()) return {};
      block["thought"] = true;
      [[fallthrough]];
    case PartType::text:
      block["text"] = part.text;
      break;
    case PartType::image:
      block["inlineData"] = {{"mimeType", *part.media_type}, {"data", part.text}};
      break;
    case PartType::result:
      (block["functionResponse"] = gemini_function(part))["response"][part.error ? "error" : "output"] =
          part.text;
      break;
    case PartType::call:
      return with_raw_member(block, "functionCall",
                             with_raw_member(gemini_function(part), "args", part.text));
  }
  return dump(block);
}

std::vector<std::string> gemini_turn(const Asked<Step>& asked, const Message& message) {
  std::vector<std::string> blocks;
  bool checked = checks_signatures(asked.id);
  for (const Part& part : message.parts) {
    if (message.role == Role::tool && part.type == PartType::image) continue;
    std::string block = gemini_part(part, part.type == PartType::call && std::exchange(checked, false));
    if (!block.empty()) blocks.push_back(std::move(block));
  }
  std::vector<std::string> turns{
      with_raw_member({{"role", message.role == Role::assistant ? "model" : "user"}}, "parts",
                      concat('[', join(blocks, ","), ']'))};
  if (const Message images = message.role == Role::tool ? images_after(message) : Message();
      !images.parts.empty())
    turns.push_back(gemini_turn(asked, images).front());
  return turns;
}

Json gemini_embedding_request(const Asked<Embedding>& asked, std::span<const std::string> texts) {
  Json requests;
  for (const std::string& text : texts) {
    requests.push_back(
        {{"model", gemini_resource(asked.id)}, {"content", gemini_content(text.empty() ? " " : text)}});
    if (asked.wanted.dimensions) requests.back()["outputDimensionality"] = *asked.wanted.dimensions;
  }
  return {{"requests", std::move(requests)}};
}

std::vector<Json> gemini_vectors(const Json& response) {
  std::vector<Json> vectors;
  for (const Json& item : items_of(member(response, "embeddings"))) vectors.push_back(member(item, "values"));
  return vectors;
}

constexpr EmbeddingApi gemini_embeddings{.max_texts = 100,
                                         .url =
                                             [](const Asked<Embedding>& it) {
                                               return gemini_method_url(it.endpoint, it.id,
                                                                        "batchEmbedContents");
                                             },
                                         .request = gemini_embedding_request,
                                         .vectors = gemini_vectors};

std::string gemini_step_url(const Asked<Step>& asked) {
  return gemini_method_url(asked.endpoint, asked.id, "streamGenerateContent?alt=sse");
}

}  // namespace

constinit const Api gemini_api{
    .name = "gemini",
    .presets = gemini_presets,
    .tool_dialect = Dialect::gemini,
    .url = gemini_step_url,
    .key_header = "x-goog-api-key",
    .options = gemini_options,
    .preamble = gemini_preamble,
    .turns_key = "contents",
    .turn = gemini_turn,
    .decoder = gemini_decoder,
    .embeddings = &gemini_embeddings,
    .enforces = [](const Asked<Step>& asked,
                   bool with_tools) { return !with_tools || !is_early_gemini(asked.id); },
    .catalog = gemini_catalog};

}  // namespace tenon::providers
