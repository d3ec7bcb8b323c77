// OpenAI's Responses API, with nothing stored on the server. A reasoning part keeps its whole "item". Texts
// and calls keep their item's "id", and a text its "phase".

#include "apis/decoders.hpp"
#include "apis/openai/common.hpp"

namespace tenon::providers {
namespace {

constexpr std::array responses_presets{
    Preset{"openai", "https://api.openai.com/v1", "OPENAI_API_KEY"},
    Preset{"azure", "https://{AZURE_RESOURCE_NAME}.openai.azure.com/openai/v1", "AZURE_OPENAI_API_KEY",
           "api-key"},
    Preset{"bedrock-openai", "https://bedrock-mantle.{AWS_REGION}.api.aws/openai/v1",
           "AWS_BEARER_TOKEN_BEDROCK"},
};

Json responses_options(const Asked<Step>& asked) {
  constexpr std::uint32_t least_output_tokens = 16;
  const Step& step = asked.wanted;
  Json options{{"model", asked.id}, {"stream", true}, {"store", false}};
  // Models that do not reason refuse this.
  if (!contains_any(asked.id, {"gpt-3", "gpt-4", "-chat"}))
    options["include"].push_back("reasoning.encrypted_content");
  if (step.max_output_tokens)
    options["max_output_tokens"] = std::max(*step.max_output_tokens, least_output_tokens);
  if (step.temperature) options["temperature"] = *step.temperature;
  if (step.reasoning) options["reasoning"]["effort"] = name_of(*step.reasoning);
  if (step.reasoning > Effort::none) options["reasoning"]["summary"] = "auto";
  if (step.output_schema) (options["text"]["format"] = openai_format(asked))["type"] = "json_schema";
  if (step.cache_key) options["prompt_cache_key"] = openai_cache_key(*step.cache_key);
  return options;
}

Json responses_preamble(const Asked<Step>& /*asked*/, const Preamble& preamble) {
  Json members = Json::object();
  // Unless told otherwise, this API makes a schema strict, and with it each optional member required.
  for (const auto& [name, description, schema] : preamble.tools) {
    members["tools"].push_back({{"type", "function"},
                                {"name", name},
                                {"description", description},
                                {"parameters", schema},
                                {"strict", false}});
  }
  if (!preamble.system.empty()) members["instructions"] = preamble.system;
  return members;
}

Json responses_text(std::string_view text) {
  return {{"type", "input_text"}, {"text", text}};
}

Json responses_image(const Part& image) {
  return {{"type", "input_image"}, {"detail", "auto"}, {"image_url", data_url(image)}};
}

Json responses_result(const Part& result, const Message& message) {
  Json output = openai_result_text(result);
  for (const Part& part : message.parts) {
    if (part.type != PartType::image || part.id != result.id) continue;
    if (output.is_string()) output = Json::array({responses_text(output.get_ref<std::string&>())});
    output.push_back(responses_image(part));
  }
  return {{"type", "function_call_output"}, {"call_id", *result.id}, {"output", std::move(output)}};
}

/// The server pairs an item that has an id with the reasoning before it, and refuses either one alone.
Json responses_output(const Part& part, bool after_reasoning) {
  const Json& id = native_of(part, "id");
  const bool identified = after_reasoning && id.is_string();
  Json item{{"type", "message"}, {"role", "assistant"}};
  if (part.type == PartType::call) {
    item = {{"type", "function_call"}, {"call_id", *part.id}, {"name", *part.name}, {"arguments", part.text}};
  } else if (identified) {
    item["status"] = "completed";
    item["content"].push_back({{"type", "output_text"}, {"text", part.text}, {"annotations", Json::array()}});
  } else {
    item["content"] = part.text;
  }
  if (identified) item["id"] = id;
  if (const Json& phase = native_of(part, "phase"); phase.is_string()) item["phase"] = phase;
  return item;
}

std::vector<std::string> responses_turn(const Asked<Step>& /*asked*/, const Message& message) {
  if (message.role == Role::user) {
    Json turn{{"type", "message"}, {"role", "user"}};
    for (const Part& part : message.parts)
      turn["content"].push_back(part.type == PartType::image ? responses_image(part)
                                                             : responses_text(part.text));
    return {dump(turn)};
  }
  std::vector<std::string> items;
  bool reasoned = false;
  for (const Part& part : message.parts) {
    if (part.type == PartType::result) {
      items.push_back(dump(responses_result(part, message)));
    } else if (part.type == PartType::text || part.type == PartType::call) {
      items.push_back(dump(responses_output(part, reasoned)));
    } else if (const Json& item = native_of(part, "item"); item.is_object()) {
      items.push_back(dump(item));
      reasoned = true;
    }
  }
  return items;
}

}  // namespace

constinit const Api responses_api{
    .name = "openai-responses",
    .presets = responses_presets,
    .answers_in_objects = true,
    .url = [](const Asked<Step>& asked) { return url_beneath(asked.endpoint.base_url, "/responses"); },
    .options = responses_options,
    .preamble = responses_preamble,
    .turns_key = "input",
    .turn = responses_turn,
    .decoder = responses_decoder,
    .embeddings = &openai_embeddings,
    .enforces = openai_enforces,
    .catalog = openai_catalog};

}  // namespace tenon::providers
