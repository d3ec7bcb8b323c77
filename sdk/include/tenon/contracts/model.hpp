// The `models` module: one step of any model. Whoever calls it owns the iteration.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/link.hpp"

namespace tenon::model {

// Messages.

enum class PartType : std::uint8_t { text, image, reasoning, call, result };
constexpr auto names_of(PartType /*any*/) {
  return std::array{"text", "image", "reasoning", "call", "result"};
}
constexpr PartType fallback_of(PartType /*any*/) {
  return PartType::text;
}

struct Part {
  PartType type = PartType::text;
  std::string text;
  std::optional<std::string> id;
  std::optional<std::string> name;
  std::optional<std::string> media_type;
  bool error = false;
  bool untrusted = false;
  std::optional<Json> native;

  static constexpr auto fields = tenon::fields(
      field("type", &Part::type),
      field("text", &Part::text, "Of a call, its arguments as the model wrote them. Of an image, its base 64")
          .defaulted(),
      field("id", &Part::id, "Of a call, and of its result and that result's images"),
      field("name", &Part::name, "The tool of a call or a result, as the registry names it"),
      field("mediaType", &Part::media_type), field("error", &Part::error, "The result is an error"),
      field("untrusted", &Part::untrusted, "It holds outside content"),
      field("native", &Part::native,
            "What the provider needs to send the part back intact, such as a signature"));
};

/// A `tool` message follows each one that has calls, with a result for every call, in their order.
enum class Role : std::uint8_t { user, assistant, tool };
constexpr auto names_of(Role /*any*/) {
  return std::array{"user", "assistant", "tool"};
}

struct Message {
  Role role = Role::user;
  std::vector<Part> parts;
  std::optional<std::string> model;

  static constexpr auto fields = tenon::fields(
      field("role", &Message::role), field("parts", &Message::parts),
      field("model", &Message::model, "The PROVIDER:ID that wrote it. `native` is only for that one"));

  /// Its text parts, joined.
  std::string text() const {
    std::string joined;
    for (const Part& part : parts) joined += part.type == PartType::text ? part.text : "";
    return joined;
  }
};

struct Tool {
  std::string name;
  std::string description;
  Json input_schema;
  static constexpr auto fields =
      tenon::fields(field("name", &Tool::name), field("description", &Tool::description),
                    field("inputSchema", &Tool::input_schema));
};

struct Preamble {
  std::string system;
  std::vector<Tool> tools;
  static constexpr auto fields = tenon::fields(field("system", &Preamble::system).defaulted(),
                                               field("tools", &Preamble::tools).defaulted());
};

/// A prompt travels as a call's bytes, one JSON object a line: a Preamble, then each Message. It only grows
/// from step to step, so nothing on its way has to parse a line twice.
template <class Item>
std::string prompt_line(const Item& item) {
  return dump(encode(item)) + '\n';
}

// A step.

enum class Effort : std::uint8_t { none, low, medium, high };
constexpr auto names_of(Effort /*any*/) {
  return std::array{"none", "low", "medium", "high"};
}
constexpr Effort fallback_of(Effort /*any*/) {
  return Effort::medium;
}

struct Step {
  std::string model;
  std::optional<std::uint32_t> max_output_tokens;
  std::optional<double> temperature;
  std::optional<Effort> reasoning;
  std::optional<Json> output_schema;
  std::optional<std::string> cache_key;

  static constexpr auto fields =
      tenon::fields(field("model", &Step::model, "PROVIDER:ID"),
                    field("maxOutputTokens", &Step::max_output_tokens).at_least(1),
                    field("temperature", &Step::temperature),
                    field("reasoning", &Step::reasoning, "By default the model's own"),
                    field("outputSchema", &Step::output_schema, "A JSON Schema for the text of its answer"),
                    field("cacheKey", &Step::cache_key, "The same for steps whose prompts start alike"));
};

struct Usage {
  std::uint64_t input = 0;
  std::uint64_t output = 0;
  std::uint64_t cache_read = 0;
  std::uint64_t cache_write = 0;
  std::uint64_t reasoning = 0;
  std::optional<double> cost;

  static constexpr auto fields = tenon::fields(
      field("input", &Usage::input, "Tokens, with those of the cache").defaulted(),
      field("output", &Usage::output, "Tokens, with those of reasoning").defaulted(),
      field("cacheRead", &Usage::cache_read).defaulted(),
      field("cacheWrite", &Usage::cache_write).defaulted(), field("reasoning", &Usage::reasoning).defaulted(),
      field("cost", &Usage::cost,
            "In the currency of the prices, where the provider or the settings give them"));

  Usage& operator+=(const Usage& more) {
    for (const auto count :
         {&Usage::input, &Usage::output, &Usage::cache_read, &Usage::cache_write, &Usage::reasoning})
      this->*count += more.*count;
    if (more.cost) cost = cost.value_or(0) + *more.cost;
    return *this;
  }
};

enum class Stop : std::uint8_t { end, calls, length, refusal };
constexpr auto names_of(Stop /*any*/) {
  return std::array{"end", "calls", "length", "refusal"};
}
constexpr Stop fallback_of(Stop /*any*/) {
  return Stop::end;
}

enum class Fault : std::uint8_t {
  transient,  ///< The same request may work later. A cut stream is one.
  overflow,   ///< The prompt does not fit the model's context.
  too_large,  ///< The request has too many bytes.
  fatal,
};
constexpr auto names_of(Fault /*any*/) {
  return std::array{"transient", "overflow", "too_large", "fatal"};
}
constexpr Fault fallback_of(Fault /*any*/) {
  return Fault::fatal;
}

struct Failure {
  Fault fault = Fault::fatal;
  std::string message;
  std::string hint;
  std::optional<std::uint32_t> retry_after_ms;
  static constexpr auto fields = tenon::fields(
      field("fault", &Failure::fault), field("message", &Failure::message),
      field("hint", &Failure::hint).defaulted(), field("retryAfterMs", &Failure::retry_after_ms));
};

/// With a failure, the message is empty: no part of a broken answer is used.
struct Answer {
  Message message{Role::assistant};
  Stop stop = Stop::end;
  Usage usage;
  std::optional<Failure> failure;
  static constexpr auto fields =
      tenon::fields(field("message", &Answer::message).defaulted(), field("stop", &Answer::stop).defaulted(),
                    field("usage", &Answer::usage).defaulted(), field("failure", &Answer::failure));
};

/// The request's bytes are the prompt. Transient failures are retried first. Events:
///   {"type": "textDelta" or "reasoningDelta", "text"}   as the answer arrives
///   {"type": "retry", "attempt", "waitMs", "message"}   the deltas so far are void
inline constexpr Service<Step, Answer> step{"models.step", "Runs one step of a model"};

struct Embedding {
  std::string model;
  std::vector<std::string> texts;
  std::optional<std::uint32_t> dimensions;
  static constexpr auto fields = tenon::fields(field("model", &Embedding::model, "PROVIDER:ID"),
                                               field("texts", &Embedding::texts).not_empty(),
                                               field("dimensions", &Embedding::dimensions).at_least(1));
};

struct Vectors {
  std::vector<std::vector<double>> vectors;
  Usage usage;
  std::optional<Failure> failure;
  static constexpr auto fields =
      tenon::fields(field("vectors", &Vectors::vectors, "One a text, in order").defaulted(),
                    field("usage", &Vectors::usage).defaulted(), field("failure", &Vectors::failure));
};

inline constexpr Service<Embedding, Vectors> embed{"models.embed", "Turns texts into vectors"};

struct Name {
  std::optional<std::string> model;
  static constexpr auto fields =
      tenon::fields(field("model", &Name::model, "By default the setting `model`"));
};

struct Facts {
  std::string model;
  std::string api;
  std::uint64_t context_tokens = 0;
  bool simulated = false;
  static constexpr auto fields =
      tenon::fields(field("model", &Facts::model, "PROVIDER:ID"), field("api", &Facts::api),
                    field("contextTokens", &Facts::context_tokens),
                    field("simulated", &Facts::simulated, "A script or a recording answers, and no model"));
};

/// It contacts nothing, so the context's size is that of the settings, or what the server last said, or else
/// 128,000. `measure` in model_catalog.hpp asks the server.
inline constexpr Service<Name, Facts> resolve{"models.resolve", "What a model's name stands for"};

/// For a caller with other work to do before its first step. It contacts nothing, and returns at once.
inline constexpr Service<Name, void> prepare{"models.prepare", "Loads a model's provider in the background"};

// Providers.

/// A contribution of the first kind is `Result<Answer>(const Asked<Step>&, Call&)`, with the prompt as its
/// bytes, and of the second `Result<Vectors>(const Asked<Embedding>&, Call&)`. Each is named after its API,
/// makes exactly one attempt, and emits the deltas. A provider's descriptor may set:
///   "presets": {NAME: Endpoint}   providers that need no settings
///   "simulated": true             no model answers
inline constexpr std::string_view provider_kind = "provider";
inline constexpr std::string_view embedder_kind = "embedder";

/// A member of the setting `providers`.
struct Endpoint {
  std::string api;
  std::string base_url;
  std::optional<std::string> api_key_env;
  std::map<std::string, std::string> headers;
  std::optional<Json> body;
  std::optional<std::uint32_t> stall_seconds;
  std::optional<std::string> api_key_header;
  std::optional<std::vector<std::string>> api_key_command;

  static constexpr auto fields = tenon::fields(
      field("api", &Endpoint::api).defaulted(), field("baseUrl", &Endpoint::base_url).defaulted(),
      field("apiKeyEnv", &Endpoint::api_key_env,
            "The variable that holds the key, which only the provider reads"),
      field("headers", &Endpoint::headers).defaulted(),
      field("body", &Endpoint::body, "More members for each request"),
      field("stallSeconds", &Endpoint::stall_seconds, "The longest wait for a byte"),
      field("apiKeyHeader", &Endpoint::api_key_header, "The header for the key, if not the API's usual one"),
      field("apiKeyCommand", &Endpoint::api_key_command,
            "A program and its arguments. It prints the key, where no variable holds one"));
};

template <class Wanted>
struct Asked {
  std::string provider;
  std::string id;
  Endpoint endpoint;
  Wanted wanted;
  static constexpr auto fields = tenon::fields(
      field("provider", &Asked::provider), field("id", &Asked::id, "The model, as its API names it"),
      field("endpoint", &Asked::endpoint), field("wanted", &Asked::wanted));
};

}  // namespace tenon::model
