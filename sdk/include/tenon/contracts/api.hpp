// What the `api` module's routes and the `remote` module say to each other. docs/server.md has the routes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/codec.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::api {

struct Catalog {
  std::string version;
  std::vector<Json> verbs;
  std::vector<Json> tools;
  static constexpr auto fields = tenon::fields(field("version", &Catalog::version, "Tenon's"),
                                               field("verbs", &Catalog::verbs, "Descriptors"),
                                               field("tools", &Catalog::tools, "Descriptors"));
};

enum class Kind : std::uint8_t { verb, tool };
constexpr auto names_of(Kind /*any*/) {
  return std::array{"verb", "tool"};
}

struct Dispatch {
  Kind kind = Kind::verb;
  std::string name;
  Json input = Json(Json::value_t::object);
  std::optional<std::string> standard_input;
  std::optional<std::uint32_t> timeout_ms;
  bool wants_text = false;
  bool approved = false;
  bool interactive = false;
  static constexpr auto fields = tenon::fields(
      field("kind", &Dispatch::kind).defaulted(), field("name", &Dispatch::name).not_empty(),
      field("input", &Dispatch::input).defaulted(), field("stdin", &Dispatch::standard_input),
      field("timeoutMs", &Dispatch::timeout_ms).at_least(1),
      field("wantsText", &Dispatch::wants_text, "Also the text for people"),
      field("approved", &Dispatch::approved, "For staff: the call is its own approval, as at a terminal"),
      field("interactive", &Dispatch::interactive,
            "In a stream: questions come as events, and wait for an answer"));
};

/// Raw bytes in JSON.
struct Bytes {
  std::optional<std::string> text;
  std::optional<std::string> encoded;
  static constexpr auto fields =
      tenon::fields(field("text", &Bytes::text, "The bytes, where they are UTF-8"),
                    field("base64", &Bytes::encoded, "The bytes, where they are not"));

  static Bytes of(std::string_view bytes) {
    if (bytes.empty()) return {};
    return is_utf8(bytes) ? Bytes{std::string(bytes)} : Bytes{.encoded = base64(bytes)};
  }
  Result<std::string> raw() const {
    if (auto bytes = encoded ? from_base64(*encoded) : text.value_or("")) return std::move(*bytes);
    return fail(Code::validation, "base64: it is not valid", "Use the standard alphabet, with padding.");
  }
};

/// A call's result: the whole response, or the last event of a stream, `result`.
struct Outcome : Bytes {
  Json result;
  std::uint8_t status = 0;
  std::optional<Bytes> printed;
  std::optional<Bytes> printed_errors;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(
          field("result", &Outcome::result),
          field("status", &Outcome::status, "The exit status: not 0 for a result that reports a failure"),
          field("stdout", &Outcome::printed, "What it printed, unless that was streamed"),
          field("stderr", &Outcome::printed_errors)),
      Bytes::fields);
};

/// The event `event`.
struct Emitted : Bytes {
  Json event;
  static constexpr auto fields =
      std::tuple_cat(tenon::fields(field("event", &Emitted::event)), Bytes::fields);
};

/// The event `question`. One of the type "stdin" wants the next bytes, and none at the end.
struct Asked {
  std::string id;
  Json question;
  bool covered = false;
  static constexpr auto fields =
      tenon::fields(field("id", &Asked::id), field("question", &Asked::question),
                    field("covered", &Asked::covered, "An approval that typing the call would have given"));
};

struct Answered : Bytes {
  Json answer;
  std::optional<Json> error;
  static constexpr auto fields =
      std::tuple_cat(tenon::fields(field("answer", &Answered::answer).defaulted(),
                                   field("error", &Answered::error, "Why there is no answer")),
                     Bytes::fields);
};

}  // namespace tenon::api
