// Built modules hold these numbers. A new level may add a line or raise a growing struct's size, no more.

#include "tenon/abi.h"
#include "support/catch.hpp"

namespace {

using Offsets = std::vector<std::size_t>;

/// `count` pointers' worth of bytes. All but the 32-bit numbers at a struct's start are that wide.
constexpr std::size_t words(std::size_t count) {
  return count * sizeof(void*);
}

/// The offsets of `count` pointers in a row.
Offsets pointers_from(std::size_t first, std::size_t count) {
  Offsets offsets(count);
  for (std::size_t i = 0; i < count; ++i) offsets[i] = first + words(i);
  return offsets;
}

TEST_CASE("the ABI's constants and number types stay") {
  CHECK(TENON_ABI_MAJOR == 1);
  CHECK(TENON_OK == 0);
  CHECK(TENON_ERROR == -1);
  CHECK(TENON_WANTS_TEXT == 1);
  CHECK(std::vector{TENON_LOG_DEBUG, TENON_LOG_INFO, TENON_LOG_WARNING, TENON_LOG_ERROR} ==
        std::vector{0U, 1U, 2U, 3U});
  CHECK(TENON_HANDLE_FOR_CALLER == 1);
  CHECK(TENON_HANDLE_EXCLUSIVE == 2);
  CHECK(std::is_same_v<tenon_status, std::int32_t>);
  CHECK(std::is_same_v<tenon_call, std::uint64_t>);
  CHECK(std::is_same_v<tenon_handle, std::uint64_t>);
}

TEST_CASE("the ABI's structs without a size never change") {
  CHECK(Offsets{offsetof(tenon_bytes, data), offsetof(tenon_bytes, size), sizeof(tenon_bytes)} ==
        pointers_from(0, 3));
  CHECK(Offsets{offsetof(tenon_payload, json), offsetof(tenon_payload, bytes), sizeof(tenon_payload)} ==
        Offsets{0, words(2), words(4)});
}

TEST_CASE("a sink, a source and a request keep their layout") {
  CHECK(Offsets{offsetof(tenon_sink, size), offsetof(tenon_sink, context), offsetof(tenon_sink, finish),
                offsetof(tenon_sink, event), offsetof(tenon_sink, started), offsetof(tenon_sink, answer),
                sizeof(tenon_sink)} == pointers_from(0, 7));
  CHECK(Offsets{offsetof(tenon_source, size), offsetof(tenon_source, context), offsetof(tenon_source, read),
                offsetof(tenon_source, close), sizeof(tenon_source)} == pointers_from(0, 5));
  CHECK(Offsets{offsetof(tenon_request, size), offsetof(tenon_request, flags), offsetof(tenon_request, kind),
                offsetof(tenon_request, name), offsetof(tenon_request, input),
                offsetof(tenon_request, options), offsetof(tenon_request, stream), sizeof(tenon_request)} ==
        Offsets{0, 4, 8, 8 + words(2), 8 + words(4), 8 + words(8), 8 + words(10), 8 + words(11)});
}

TEST_CASE("the host's table keeps its layout") {
  CHECK(Offsets{offsetof(tenon_host, size), offsetof(tenon_host, abi_level)} == Offsets{0, 4});
  CHECK(Offsets{offsetof(tenon_host, context), offsetof(tenon_host, log), offsetof(tenon_host, finish),
                offsetof(tenon_host, emit), offsetof(tenon_host, info), offsetof(tenon_host, read),
                offsetof(tenon_host, close_input), offsetof(tenon_host, cancelled),
                offsetof(tenon_host, on_cancel), offsetof(tenon_host, call), offsetof(tenon_host, start),
                offsetof(tenon_host, cancel), offsetof(tenon_host, open_handle),
                offsetof(tenon_host, resolve_handle), offsetof(tenon_host, take_handle),
                offsetof(tenon_host, get_extension), sizeof(tenon_host)} == pointers_from(8, 17));
}

TEST_CASE("a module's table keeps its layout") {
  CHECK(Offsets{offsetof(tenon_module, size), offsetof(tenon_module, abi_major),
                offsetof(tenon_module, abi_level)} == Offsets{0, 4, 8});
  CHECK(Offsets{offsetof(tenon_module, describe), offsetof(tenon_module, create),
                offsetof(tenon_module, invoke), offsetof(tenon_module, destroy),
                offsetof(tenon_module, get_extension),
                sizeof(tenon_module)} == pointers_from(8 + words(1), 6));
}

TEST_CASE("TENON_HAS finds only the members that a shorter struct holds whole") {
  const tenon_sink older{.size = offsetof(tenon_sink, answer) + 1};
  CHECK(TENON_HAS(&older, tenon_sink, started));
  CHECK_FALSE(TENON_HAS(&older, tenon_sink, answer));
}

}  // namespace
