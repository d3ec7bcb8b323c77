// HTTP/1 messages, as a proxy passes them on. Each is parsed and written anew, so that the two sides cannot
// disagree on where one ends.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "protocol/inbox.hpp"

namespace tenon::network {

struct Head {
  /// A request has these two, and a response the next two.
  std::string method;
  std::string target;
  unsigned status = 0;
  std::string reason;
  bool is_old = false;  ///< HTTP/1.0.
  /// Without those that frame the body, or that concern one hop alone.
  std::vector<std::pair<std::string, std::string>> fields;

  std::optional<std::uint64_t> length;
  bool chunked = false;
  bool has_body = false;
  bool keeps_alive = false;
  std::string upgrade;

  /// `name` is in lower case.
  std::string value_of(std::string_view name) const;
  void erase(std::string_view name);
  std::string text() const;
};

/// One message.
class MessageReader {
 public:
  enum class Kind : std::uint8_t { request, response, response_without_body };

  MessageReader(Inbox& inbox, Kind kind);
  ~MessageReader();

  /// Nothing where the stream ends before its first byte.
  Result<std::optional<Head>> read_head();
  /// The next piece, without its framing. It is empty at the end, and lasts until the next call.
  Result<std::string_view> read_body();

  struct Parser;

 private:
  Inbox& inbox_;
  std::unique_ptr<Parser> parser_;
};

/// Of a chunked body. An empty one ends it.
std::string as_chunk(std::string_view piece);

}  // namespace tenon::network
