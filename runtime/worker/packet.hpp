// What crosses the socket between a host and a worker. Both are of one installation, so the form may change.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "tenon/abi.h"

namespace tenon::runtime {

/// Each is a function of the ABI, and gets exactly one reply. A token is a number of the worker's own.
enum class Op : std::uint8_t {
  reply,

  // To the worker. The subject of the last seven is a token.
  load,
  create,
  invoke,
  destroy,
  release,
  sink_started,
  sink_event,
  sink_answer,
  sink_finish,
  source_read,
  source_close,

  // To the host. The subject is a call.
  log,
  finish,
  emit,
  info,
  read,
  close_input,
  call,
  start,
  cancel,
  open_handle,
  resolve_handle,
  take_handle,
};

/// Bits of Packet::marks.
namespace mark {
inline constexpr std::uint8_t outcome = 1;    ///< The reply holds one: of an invoke, or to a question.
inline constexpr std::uint8_t cancelled = 2;  ///< The call that the request was about should stop.
// Which functions a nested call's sink and source have.
inline constexpr std::uint8_t started = 4;
inline constexpr std::uint8_t event = 8;
inline constexpr std::uint8_t answer = 16;
inline constexpr std::uint8_t read = 32;
inline constexpr std::uint8_t close = 64;
}  // namespace mark

inline constexpr std::size_t max_packet_bytes = std::size_t{256} << 20;

struct Packet {
  Op op = Op::reply;
  std::uint8_t marks = 0;
  tenon_status status = TENON_OK;
  std::uint32_t flags = 0;
  std::uint64_t subject = 0;
  std::uint64_t number = 0;
  std::string_view json;
  std::string_view bytes;
  std::string_view kind;
  std::string_view name;
  std::string_view options;

  static constexpr std::array texts{&Packet::json, &Packet::bytes, &Packet::kind, &Packet::name,
                                    &Packet::options};

  tenon_payload payload() const;
  /// `payload` may be null.
  Packet& carry(const tenon_payload* payload);
  /// All but the request's stream.
  Packet& carry(const tenon_request& request);
  tenon_request request() const;
  bool fits() const;
};

/// The error for a packet that does not fit, as JSON.
inline constexpr std::string_view oversize_error =
    R"({"code":"validation","message":"more than 256 MiB cannot pass to or from a worker at once",)"
    R"("hint":"Send it in parts, as streamed input or as events."})";

/// On the wire the texts follow it, in their order.
struct PacketHeader {
  std::uint16_t op = 0;
  std::uint16_t marks = 0;
  tenon_status status = TENON_OK;
  std::uint32_t flags = 0;
  std::array<std::uint32_t, Packet::texts.size()> sizes{};
  std::uint64_t subject = 0;
  std::uint64_t number = 0;

  static PacketHeader of(const Packet& packet);
  std::size_t body_size() const;
  /// The other side is not trusted, so nothing else may be read of a header that fails this.
  bool valid() const;
  /// `body` has body_size() bytes.
  Packet with(const char* body) const;
};

}  // namespace tenon::runtime
