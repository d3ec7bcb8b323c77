// What a module can give to MCP clients beside its tools and verbs. It requires nothing for any of this.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tenon/call.hpp"
#include "tenon/support/base64.hpp"

namespace tenon::mcp {

using Texts = std::map<std::string, std::string>;

// Content.

inline Json text_block(std::string_view text) {
  return {{"type", "text"}, {"text", text}};
}

/// An image or a sound, by its media type.
inline Json media_block(std::string_view media_type, std::string_view bytes) {
  return {{"type", media_type.starts_with("audio/") ? "audio" : "image"},
          {"mimeType", media_type},
          {"data", base64(bytes)}};
}

/// A result that is these blocks. tenon/support/content.hpp has the same with a structure beside them.
inline Json content(std::vector<Json> blocks) {
  return Json::object({{"content", std::move(blocks)}});
}

// Events. Any other event with a "message" counts as one step of progress.

inline void report_progress(const Call& call, double done, std::optional<double> total = {},
                            std::string_view message = {}) {
  Json event{{"type", "progress"}, {"progress", done}};
  if (total) event["total"] = *total;
  if (!message.empty()) event["message"] = message;
  call.emit(event);
}

/// `level` is one of syslog's: debug, info, notice, warning, error, critical, alert or emergency.
inline void report(const Call& call, std::string_view level, std::string_view message) {
  call.emit({{"type", "log"}, {"level", level}, {"message", message}});
}

// Prompts.

/// The descriptor is a Prompt. A handler is `Result<Json>(const Texts& arguments, Call&)`, and gives a text
/// or a list of {"role", "content": BLOCK}.
inline constexpr std::string_view prompt_kind = "prompt";

struct Argument {
  std::string name;
  std::string description;
  bool required = false;
  std::vector<std::string> values;
  static constexpr auto fields =
      tenon::fields(field("name", &Argument::name), field("description", &Argument::description).defaulted(),
                    field("required", &Argument::required),
                    field("values", &Argument::values, "What completion suggests").defaulted());
};

struct Prompt {
  std::string description;
  std::vector<Argument> arguments;
  std::optional<std::string> text;
  static constexpr auto fields =
      tenon::fields(field("description", &Prompt::description).defaulted(),
                    field("arguments", &Prompt::arguments).defaulted(),
                    field("text", &Prompt::text, "In place of a handler. {{name}} stands for an argument"));
};

// Resources. Virtual files are resources without this.

/// The descriptor is a Resource. A handler is `Result<std::string>(const ResourceQuery&, Call&)`, and gives
/// the text, or attaches bytes.
inline constexpr std::string_view resource_kind = "resource";

struct Resource {
  std::string uri;
  std::string description;
  std::string mime_type = "text/plain";
  std::optional<std::string> text;
  static constexpr auto fields = tenon::fields(
      field("uri", &Resource::uri, "With a {name} it is a template. That matches anything but a slash"),
      field("description", &Resource::description).defaulted(),
      field("mimeType", &Resource::mime_type).defaulted(),
      field("text", &Resource::text, "In place of a handler"));
};

struct ResourceQuery {
  std::string uri;
  Texts variables;
  static constexpr auto fields = tenon::fields(
      field("uri", &ResourceQuery::uri),
      field("variables", &ResourceQuery::variables, "What the {names} matched, decoded").defaulted());
};

/// `Result<std::vector<std::string>>(const Completing&, Call&)`, named like its module's prompt or resource.
inline constexpr std::string_view completer_kind = "completer";

struct Completing {
  std::string argument;
  std::string value;
  Texts others;
  static constexpr auto fields = tenon::fields(
      field("argument", &Completing::argument), field("value", &Completing::value, "What is typed so far"),
      field("others", &Completing::others, "The arguments that are known").defaulted());
};

/// Plain data. `mcp serve --http` listens only while a module contributes one, as `mcp-http` does.
inline constexpr std::string_view listener_kind = "mcpListener";

}  // namespace tenon::mcp
