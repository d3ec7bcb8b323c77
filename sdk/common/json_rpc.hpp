// JSON-RPC 2.0 messages, as MCP uses them. It does no I/O.
#pragma once

#include <optional>
#include <string>

#include "tenon/json.hpp"

namespace tenon::rpc {

inline constexpr int parse_error = -32700;
inline constexpr int invalid_request = -32600;
inline constexpr int method_not_found = -32601;
inline constexpr int invalid_params = -32602;
inline constexpr int internal_error = -32603;

struct Fault {
  int code = internal_error;
  std::string message;
  Json data;
};

/// What a response says.
using Outcome = tl::expected<Json, Fault>;

inline tl::unexpected<Fault> refuse(int code, std::string message, Json data = {}) {
  return tl::unexpected<Fault>(Fault{code, std::move(message), std::move(data)});
}

struct Message {
  Json id;             ///< Null in a notification, and in the error for a message that could not be read.
  std::string method;  ///< Empty in a response.
  Json params;
  Outcome outcome;

  bool is_response() const { return method.empty(); }
  bool is_request() const { return !method.empty() && !id.is_null(); }
};

inline bool is_id(const Json& value) {
  return value.is_string() || value.is_number_integer();
}

/// The id to refuse a message under, or null.
inline Json id_in(const Json& message) {
  return is_id(member(message, "id")) ? member(message, "id") : Json();
}

/// Takes the parts out of `json` only if it is a message.
inline tl::expected<Message, Fault> read(Json& json) {
  if (text_of(json, "jsonrpc") != "2.0")
    return refuse(invalid_request, R"(a message must be an object with "jsonrpc": "2.0")");
  Message message{id_in(json), std::string(text_of(json, "method"))};
  if (const Json& error = member(json, "error"); error.is_object() && message.is_response()) {
    const Json& code = member(error, "code");
    message.outcome = refuse(code.is_number_integer() ? code.get<int>() : internal_error,
                             std::string(text_of(error, "message")), member(error, "data"));
    return message;
  }
  if (json.contains("id") && message.id.is_null())
    return refuse(invalid_request, "an id must be a string or an integer");
  if (message.is_response()) {
    if (message.id.is_null() || !member(json, "result").is_object())
      return refuse(invalid_request, "a message needs a method, or an id with a result or an error");
    message.outcome = std::move(json["result"]);
    return message;
  }
  Json& params = json["params"];
  if (!params.is_null() && !params.is_object()) return refuse(invalid_request, "params must be an object");
  message.params = params.is_null() ? Json::object() : std::move(params);
  return message;
}

inline Json notification(std::string_view method, Json params = Json::object()) {
  Json message(Json::value_t::object);
  message["jsonrpc"] = "2.0";
  message["method"] = method;
  message["params"] = std::move(params);
  return message;
}

inline Json request(Json id, std::string_view method, Json params) {
  Json message = notification(method, std::move(params));
  message["id"] = std::move(id);
  return message;
}

inline Json response(const Json& id, Outcome outcome) {
  Json message(Json::value_t::object);
  message["jsonrpc"] = "2.0";
  if (!id.is_null()) message["id"] = id;
  if (outcome) {
    message["result"] = std::move(*outcome);
    return message;
  }
  Fault& fault = outcome.error();
  message["error"] = {{"code", fault.code}, {"message", fault.message}};
  if (!fault.data.is_null()) message["error"]["data"] = std::move(fault.data);
  return message;
}

/// Cuts a stream into lines. A line over the limit is not kept, and counts as one that is `too_long`.
class Lines {
 public:
  struct Line {
    std::string text;
    bool too_long = false;
  };

  void feed(std::string_view bytes) {
    buffer_.erase(0, start_);
    searched_ -= std::exchange(start_, 0);
    buffer_ += bytes;
  }

  /// The next whole line that is not blank.
  std::optional<Line> next() {
    for (std::size_t end = 0; (end = buffer_.find('\n', searched_)) != std::string::npos;) {
      const auto text = trim(std::string_view(buffer_).substr(start_, end - start_));
      start_ = searched_ = end + 1;
      if (std::exchange(dropping_, false)) return Line{{}, true};
      if (!text.empty()) return Line{std::string(text)};
    }
    if (buffer_.size() - start_ > max_json_bytes) {
      dropping_ = true;
      buffer_.resize(start_);
    }
    searched_ = buffer_.size();
    return std::nullopt;
  }

 private:
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t searched_ = 0;
  bool dropping_ = false;
};

}  // namespace tenon::rpc
