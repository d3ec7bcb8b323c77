// A nested call as its maker sees it, and how that is put to the ABI.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "tenon/abi.h"
#include "tenon/caller.hpp"

namespace tenon {

/// An event or a result, as it is. As a handler's result it passes through unchanged.
struct Reply {
  Json json;
  std::string bytes;
  /// Not 0 for a result that reports a failure: the command line exits with it.
  std::uint8_t status = 0;
};

struct Request {
  std::string kind;
  std::string name;
  Json input = Json(Json::value_t::object);
  std::string_view bytes;
  CallOptions options;
  bool wants_text = false;

  std::function<void(const Json& event, std::string_view bytes)> on_event;
  /// Runs before the handler, with what Link::cancel() takes.
  std::function<void(tenon_call)> on_start;
  /// Answers a question from beneath, such as an approval. std::nullopt passes it to our own caller.
  std::function<std::optional<Result<Reply>>(const Json& question)> on_question;
  /// Streamed input: blocks for at least one byte, and returns 0 at the end.
  std::function<Result<std::size_t>(std::span<char>)> read;
  /// Makes a blocked `read` return.
  std::function<void()> close;
};

namespace detail {

inline tenon_bytes to_abi(std::string_view text) {
  return {text.data(), text.size()};
}

inline std::string_view from_abi(tenon_bytes bytes) {
  return bytes.size == 0 ? std::string_view() : std::string_view(bytes.data, bytes.size);
}

TENON_INLINE Result<Reply> to_reply(tenon_status status, const tenon_payload& payload);

/// Calls `send(status, payload)` with the ABI's form of `outcome`.
template <class Send>
void send_outcome(const Result<Reply>& outcome, Send&& send) {
  const std::string json = outcome ? dump(outcome->json) : dump(error_to_json(outcome.error()));
  const tenon_payload payload{to_abi(json), outcome ? to_abi(outcome->bytes) : tenon_bytes{}};
  send(outcome ? tenon_status{outcome->status} : TENON_ERROR, &payload);
}

TENON_INLINE void finish_sink(const tenon_sink& sink, const Result<Reply>& outcome);

/// A sink that keeps the outcome in `outcome`.
TENON_INLINE tenon_sink sink_into(Result<Reply>& outcome);

}  // namespace detail
}  // namespace tenon

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/request.ipp"
#endif
