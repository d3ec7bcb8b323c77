// A handler asks whoever started its call: the person for input, or their model for a text.
//
//   TENON_TRY(answer, asking::elicit(call, "Which city?", schema_of<Place>()));
//   TENON_TRY(joke, asking::sample(call, "Tell a joke", 200));
//
// The handler blocks, and runs once. An MCP client of any revision answers, or else the terminal. Requests
// and their answers have MCP's form. With nobody to ask, the error is `unavailable`.
#pragma once

#include <map>
#include <string>

#include "tenon/call.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/model.hpp"

namespace tenon::asking {

inline constexpr std::string_view elicitation_method = "elicitation/create";
inline constexpr std::string_view sampling_method = "sampling/createMessage";
inline constexpr std::string_view roots_method = "roots/list";

struct Need {
  std::string method;
  Json params = Json(Json::value_t::object);
  static constexpr auto fields =
      tenon::fields(field("method", &Need::method), field("params", &Need::params));
};

/// By names of the asker's choice.
using Needs = std::map<std::string, Need>;

/// `schema` is an object whose members are strings, numbers, booleans or choices.
inline Need form(std::string_view message, Json schema) {
  if (schema.is_object()) schema.erase("additionalProperties");
  return {std::string(elicitation_method), {{"message", message}, {"requestedSchema", std::move(schema)}}};
}

inline Need completion(std::string_view prompt, std::uint32_t max_tokens) {
  const Json message{{"role", "user"}, {"content", {{"type", "text"}, {"text", prompt}}}};
  return {std::string(sampling_method), {{"messages", Json::array({message})}, {"maxTokens", max_tokens}}};
}

/// The question is {"type": "input", "needs"}, and its answer has a result for each name.
inline Result<Json> ask_caller(const Link& link, const Needs& needs) {
  return link.use(host::ask, {{"type", "input"}, {"needs", encode(needs)}});
}

/// Whether ask_caller() has somebody for that method.
inline bool caller_answers(const Link& link, std::string_view method) {
  return link.use(host::ask, {{"type", "inputOffered"}, {"method", method}}).value_or(Json()) == Json(true);
}

/// Where MCP allows a block or a list of them.
inline std::vector<Json> blocks_of(const Json& content) {
  return content.is_array() ? content.get<std::vector<Json>>() : std::vector<Json>{content};
}

/// Answers a sampling request with Tenon's own default model. The manifest lists `models` as a requirement.
inline Result<Json> sample_own_model(const Link& link, const Json& params) {
  TENON_TRY(facts, link.use(model::resolve));
  std::string prompt = model::prompt_line(model::Preamble{std::string(text_of(params, "systemPrompt"))});
  for (const Json& given : member(params, "messages")) {
    model::Message message{text_of(given, "role") == "assistant" ? model::Role::assistant
                                                                 : model::Role::user};
    for (const Json& block : blocks_of(member(given, "content"))) {
      const auto type = text_of(block, "type");
      if (type != "text" && type != "image") {
        return fail(Code::validation, concat("a model cannot be given content of the type '", type, "'"),
                    "Send text and images.");
      }
      message.parts.push_back(type == "text"
                                  ? model::Part{.text = std::string(text_of(block, "text"))}
                                  : model::Part{.type = model::PartType::image,
                                                .text = std::string(text_of(block, "data")),
                                                .media_type = std::string(text_of(block, "mimeType"))});
    }
    prompt += model::prompt_line(message);
  }
  TENON_TRY(most, decode<std::optional<std::uint32_t>>(member(params, "maxTokens")));
  TENON_TRY(temperature, decode<std::optional<double>>(member(params, "temperature")));
  TENON_TRY(reply, link.call({.kind = "service",
                              .name = std::string(model::step.name),
                              .input = encode(model::Step{facts.model, most, temperature}),
                              .bytes = prompt}));
  TENON_TRY(answer, decode<model::Answer>(std::move(reply.json)));
  if (answer.failure) return fail(Code::unavailable, answer.failure->message, answer.failure->hint);
  return Json{{"role", "assistant"},
              {"content", {{"type", "text"}, {"text", answer.message.text()}}},
              {"model", facts.model},
              {"stopReason", answer.stop == model::Stop::length ? "maxTokens" : "endTurn"}};
}

enum class Action : std::uint8_t { accept, decline, cancel };
constexpr auto names_of(Action /*any*/) {
  return std::array{"accept", "decline", "cancel"};
}

struct Elicited {
  Action action = Action::cancel;
  std::optional<Json> content;
  static constexpr auto fields = tenon::fields(field("action", &Elicited::action),
                                               field("content", &Elicited::content, "With `accept`"));
};

/// What is accepted fits the schema.
inline Result<Elicited> elicit(const Link& link, std::string_view message, Json schema,
                               const std::string& name = "input") {
  const Need need = form(message, std::move(schema));
  TENON_TRY(answers, ask_caller(link, {{name, need}}));
  TENON_TRY(elicited, decode<Elicited>(member(answers, name)));
  if (elicited.action != Action::accept) return Elicited{elicited.action};
  if (!elicited.content) elicited.content = Json::object();
  TENON_CHECK(link.use(host::validate, {need.params["requestedSchema"], *elicited.content}));
  return std::move(elicited);
}

/// Where the caller has no model, Tenon's own answers, if the manifest lists `models`.
inline Result<std::string> sample(const Link& link, std::string_view prompt, std::uint32_t max_tokens,
                                  const std::string& name = "sample") {
  const Need need = completion(prompt, max_tokens);
  auto answer = ask_caller(link, {{name, need}}).map([&](const Json& all) { return member(all, name); });
  if (!answer && answer.error().code == Code::unavailable && link.use(model::resolve))
    answer = sample_own_model(link, need.params);
  TENON_CHECK(answer);
  std::string text;
  for (const Json& block : blocks_of(member(*answer, "content"))) text += text_of(block, "text");
  return text;
}

}  // namespace tenon::asking
