// Anthropic's Messages API. A reasoning part keeps its "signature", or the "data" of a redacted block, or
// the whole "block" of one of the server's own tools.

#include "apis/api.hpp"
#include "apis/decoders.hpp"
#include "apis/vertex.hpp"
#include "tenon/support/url.hpp"

namespace tenon::providers {
namespace {

constexpr std::string_view anthropic_version = "2026-10-21";

constexpr std::array anthropic_presets{
    Preset{"anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY"},
    Preset{"bedrock", "https://bedrock-mantle.{AWS_REGION}.api.aws/anthropic", "AWS_BEARER_TOKEN_BEDROCK"},
    Preset{"azure-anthropic", "https://{ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com/anthropic",
           "ANTHROPIC_FOUNDRY_API_KEY", "x-api-key"},
};

constexpr std::array vertex_anthropic_presets{
    Preset{.name = "vertex-anthropic",
           .base_url = "https://{GOOGLE_CLOUD_LOCATION}-aiplatform.googleapis.com/v1/projects/"
                       "{GOOGLE_CLOUD_PROJECT}/locations/{GOOGLE_CLOUD_LOCATION}/publishers/anthropic",
           .key_command = vertex_token_command}};

/// Models before 4.6, and other makers' servers, take a budget of tokens and no effort.
bool thinks_on_a_budget(std::string_view id) {
  return !contains(id, "claude") || contains_any(id, {"claude-3", "-4-0", "-4-1", "-4-2025", "-4@", "-4-5"});
}

/// This version of the API has no temperature.
Json anthropic_options(const Asked<Step>& asked) {
  constexpr std::uint32_t least_budget = 1024;
  const Step& step = asked.wanted;
  const std::uint32_t most = step.max_output_tokens.value_or(32'000);
  Json options{{"model", asked.id}, {"stream", true}, {"max_tokens", most}};
  if (step.reasoning == Effort::none) {
    options["thinking"]["type"] = "disabled";
  } else if (step.reasoning && !thinks_on_a_budget(asked.id)) {
    options["thinking"] = {{"type", "adaptive"}, {"display", "summarized"}};
    options["output_config"]["effort"] = name_of(*step.reasoning);
  } else if (step.reasoning && most > least_budget) {
    const auto budget = std::array{0U, 2048U, 8192U, 24'000U}.at(static_cast<std::size_t>(*step.reasoning));
    options["thinking"] = {{"type", "enabled"},
                           {"budget_tokens", std::max(least_budget, std::min(budget, most / 4 * 3))}};
  }
  if (step.output_schema) {
    options["output_config"]["format"] = {{"type", "json_schema"},
                                          {"schema", adapt_schema(*step.output_schema, Dialect::closed)}};
  }
  return options;
}

Json anthropic_preamble(const Asked<Step>& /*asked*/, const Preamble& preamble) {
  Json members = Json::object();
  for (const auto& [name, description, schema] : preamble.tools)
    members["tools"].push_back({{"name", name}, {"description", description}, {"input_schema", schema}});
  if (!preamble.system.empty()) members["system"].push_back({{"type", "text"}, {"text", preamble.system}});
  // Each ends a cached prefix: other runs share the tools, or the tools and the system prompt.
  for (Json& list : members) list.back()["cache_control"]["type"] = "ephemeral";
  return members;
}

Json anthropic_image(const Part& image) {
  return {{"type", "image"},
          {"source", {{"type", "base64"}, {"media_type", *image.media_type}, {"data", image.text}}}};
}

Json anthropic_result(const Part& result, const Message& message) {
  Json block{{"type", "tool_result"}, {"tool_use_id", *result.id}};
  block["content"].push_back({{"type", "text"}, {"text", result.text}});
  if (result.error) block["is_error"] = true;
  for (const Part& part : message.parts) {
    if (part.type == PartType::image && part.id == result.id)
      block["content"].push_back(anthropic_image(part));
  }
  return block;
}

Json anthropic_thinking(const Part& part) {
  if (Json block = native_of(part, "block"); block.is_object()) {
    if (auto input = object_in(part.text)) block["input"] = std::move(*input);
    return block;
  }
  if (const Json& data = native_of(part, "data"); data.is_string())
    return {{"type", "redacted_thinking"}, {"data", data}};
  const Json& signature = native_of(part, "signature");
  return {
      {"type", "thinking"}, {"thinking", part.text}, {"signature", signature.is_string() ? signature : ""}};
}

std::vector<std::string> anthropic_turn(const Asked<Step>& /*asked*/, const Message& message) {
  std::vector<std::string> blocks;
  for (const Part& part : message.parts) {
    switch (part.type) {
      case PartType::text:
        blocks.push_back(dump({{"type", "text"}, {"text", part.text}}));
        break;
      case PartType::image:
        if (!part.id) blocks.push_back(dump(anthropic_image(part)));
        break;
      case PartType::reasoning:
        blocks.push_back(dump(anthropic_thinking(part)));
        break;
      case PartType::call:
        blocks.push_back(with_raw_member({{"type", "tool_use"}, {"id", *part.id}, {"name", *part.name}},
                                         "input", part.text));
        break;
      case PartType::result:
        blocks.push_back(dump(anthropic_result(part, message)));
        break;
    }
  }
  return {with_raw_member({{"role", name_of(message.role)}}, "content", concat('[', join(blocks, ","), ']'))};
}

constexpr Api messages_api{
    .name = "anthropic",
    .presets = anthropic_presets,
    .results_are_users = true,
    .cache_mark = R"("cache_control":{"type":"ephemeral"})",
    .url = [](const Asked<Step>& asked) { return url_beneath(asked.endpoint.base_url, "/messages", "/v1"); },
    .version_header = {"anthropic-version", anthropic_version},
    .options = anthropic_options,
    .preamble = anthropic_preamble,
    .turns_key = "messages",
    .turn = anthropic_turn,
    .decoder = anthropic_decoder,
    .enforces =
        [](const Asked<Step>& asked, bool /*with_tools*/) {
          return !holds_a_map(adapt_schema(*asked.wanted.output_schema, Dialect::general));
        },
    .catalog = anthropic_catalog};

/// Vertex takes the model in the path, and the version in the body.
constexpr Api on_vertex(Api api) {
  api.name = "anthropic-vertex";
  api.presets = vertex_anthropic_presets;
  api.url = [](const Asked<Step>& asked) {
    const std::string model = replace_all(url::encode(asked.id), "%40", "@");
    return url_beneath(with_vertex_host(asked.endpoint.base_url),
                       concat("/models/", model, ":streamRawPredict"));
  };
  api.version_header = {};
  api.options = [](const Asked<Step>& asked) {
    Json options = anthropic_options(asked);
    options.erase("model");
    options["anthropic_version"] = anthropic_version;
    return options;
  };
  api.catalog = nullptr;
  return api;
}

}  // namespace

constinit const Api anthropic_api = messages_api;
constinit const Api vertex_anthropic_api = on_vertex(messages_api);

}  // namespace tenon::providers
