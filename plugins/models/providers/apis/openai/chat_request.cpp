// Chat Completions, as OpenAI and the many servers that follow it take it. A reasoning part keeps the "field"
// that it came in and the message's other "members" that must go back. A call keeps its "extra_content".

#include "apis/decoders.hpp"
#include "apis/gemini/generations.hpp"
#include "apis/openai/common.hpp"

namespace tenon::providers {
namespace {

constexpr std::array chat_presets{
    Preset{"openai-chat", "https://api.openai.com/v1", "OPENAI_API_KEY"},
    Preset{"openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"},
    Preset{"deepseek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"},
    Preset{"groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"},
    Preset{"xai", "https://api.x.ai/v1", "XAI_API_KEY"},
    Preset{"ollama", "http://127.0.0.1:11434/v1"},
    Preset{"llama.cpp", "http://127.0.0.1:8080/v1"},
    Preset{"vllm", "http://127.0.0.1:8000/v1"},
    Preset{"lmstudio", "http://127.0.0.1:1234/v1"},
};

bool is_openrouter(const Asked<Step>& asked) {
  return is_vendor(asked, {"openrouter"}, {"openrouter.ai"});
}

void add_effort(Json& options, const Asked<Step>& asked, Effort effort) {
  if (is_openrouter(asked)) {
    options["reasoning"]["effort"] = name_of(effort);
  } else if (is_deepseek(asked) && effort == Effort::none) {
    options["thinking"]["type"] = "disabled";
  } else {
    options["reasoning_effort"] = name_of(effort);
  }
}

Json chat_options(const Asked<Step>& asked) {
  const Step& step = asked.wanted;
  const bool openai = is_openai(asked);
  Json options{{"model", asked.id}, {"stream", true}, {"stream_options", {{"include_usage", true}}}};
  if (step.max_output_tokens)
    options[openai ? "max_completion_tokens" : "max_tokens"] = *step.max_output_tokens;
  if (step.temperature) options["temperature"] = *step.temperature;
  if (step.reasoning) add_effort(options, asked, *step.reasoning);
  if (step.output_schema)
    options["response_format"] = {{"type", "json_schema"}, {"json_schema", openai_format(asked)}};
  if (step.cache_key && openai) options["prompt_cache_key"] = openai_cache_key(*step.cache_key);
  if (is_openrouter(asked) && asked.id.starts_with("anthropic/"))
    options["cache_control"]["type"] = "ephemeral";
  return options;
}

Json chat_preamble(const Asked<Step>& /*asked*/, const Preamble& preamble) {
  Json members = Json::object();
  for (const auto& [name, description, schema] : preamble.tools) {
    members["tools"].push_back(
        {{"type", "function"},
         {"function", {{"name", name}, {"description", description}, {"parameters", schema}}}});
  }
  if (!preamble.system.empty())
    members["messages"].push_back({{"role", "system"}, {"content", preamble.system}});
  return members;
}

void add_paragraph(std::string& text, std::string_view more) {
  (text += text.empty() ? "" : "\n\n") += more;
}

/// Plain text where it can be, since servers for models without sight may take nothing else.
Json chat_user(const Message& message) {
  Json blocks;
  std::string text;
  const bool images = std::ranges::count(message.parts, PartType::image, &Part::type) > 0;
  for (const Part& part : message.parts) {
    if (part.type == PartType::image) {
      blocks.push_back({{"type", "image_url"}, {"image_url", {{"url", data_url(part)}}}});
    } else if (images) {
      blocks.push_back({{"type", "text"}, {"text", part.text}});
    } else {
      add_paragraph(text, part.text);
    }
  }
  return {{"role", "user"}, {"content", images ? std::move(blocks) : Json(std::move(text))}};
}

Json chat_call(const Part& part) {
  Json call{
      {"id", *part.id}, {"type", "function"}, {"function", {{"name", *part.name}, {"arguments", part.text}}}};
  if (const Json& extra = native_of(part, "extra_content"); !extra.is_null()) call["extra_content"] = extra;
  return call;
}

Json chat_assistant(const Asked<Step>& asked, const Message& message) {
  Json turn = Json::object();
  std::string text;
  for (const Part& part : message.parts) {
    if (part.type == PartType::text) add_paragraph(text, part.text);
    if (part.type == PartType::call) turn["tool_calls"].push_back(chat_call(part));
    if (part.type != PartType::reasoning || !part.native) continue;
    const std::string field(text_of(*part.native, "field"));
    if (field == "content") {
      add_paragraph(text, concat("<think>", part.text, "</think>"));
    } else if (!field.empty()) {
      turn[field] = concat(text_of(turn, field), part.text);
    }
    if (const Json& members = native_of(part, "members"); members.is_object()) turn.update(members);
  }
  turn["role"] = "assistant";
  turn["content"] = text.empty() ? Json() : Json(std::move(text));
  if (!turn.contains("tool_calls")) return turn;
  // These two refuse a call without their own reasoning, such as another model's.
  if (is_deepseek(asked)) turn.emplace("reasoning_content", "");
  if (contains(asked.endpoint.base_url, "googleapis.com") && checks_signatures(asked.id))
    turn["tool_calls"][0].emplace("extra_content",
                                  Json{{"google", {{"thought_signature", foreign_signature}}}});
  return turn;
}

std::vector<std::string> chat_turn(const Asked<Step>& asked, const Message& message) {
  if (message.role == Role::user) return {dump(chat_user(message))};
  if (message.role == Role::assistant) return {dump(chat_assistant(asked, message))};
  std::vector<std::string> items;
  for (const Part& part : message.parts) {
    if (part.type != PartType::result) continue;
    items.push_back(
        dump({{"role", "tool"}, {"tool_call_id", *part.id}, {"content", openai_result_text(part)}}));
  }
  if (const Message images = images_after(message); !images.parts.empty())
    items.push_back(dump(chat_user(images)));
  return items;
}

}  // namespace

constinit const Api chat_api{
    .name = "openai-chat",
    .presets = chat_presets,
    .tool_dialect = Dialect::grammar,
    .answers_in_objects = true,
    .url = [](const Asked<Step>& asked) { return url_beneath(asked.endpoint.base_url, "/chat/completions"); },
    .options = chat_options,
    .preamble = chat_preamble,
    .turns_key = "messages",
    .turn = chat_turn,
    .decoder = chat_decoder,
    .embeddings = &openai_embeddings,
    .enforces = openai_enforces,
    .catalog = openai_catalog};

}  // namespace tenon::providers
