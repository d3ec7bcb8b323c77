#include "patch/binary.hpp"

#include <zlib.h>

#include <charconv>

namespace tenon::files {
namespace {

constexpr std::size_t largest_binary = std::size_t{64} << 20;

/// A line's first letter gives the number of bytes in it.
bool append_base85(std::string_view line, std::string& bytes) {
  constexpr std::string_view digits =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
  const std::size_t size = digits.substr(10, 52).find(line.front()) + 1;
  if (size == 0 || line.size() != 1 + ((size + 3) / 4 * 5)) return false;
  const std::size_t end = bytes.size() + size;
  for (line.remove_prefix(1); !line.empty(); line.remove_prefix(5)) {
    std::uint32_t group = 0;
    for (const char digit : line.substr(0, 5)) {
      if (digits.find(digit) == std::string_view::npos) return false;
      group = (group * 85) + static_cast<std::uint32_t>(digits.find(digit));
    }
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(group >> shift);
  }
  bytes.resize(end);
  return true;
}

/// A delta is two sizes, and then orders to copy from the base or to insert.
std::optional<std::string> apply_delta(std::string_view base, std::string_view delta) {
  const auto take = [&]() -> std::size_t {
    return delta.empty() ? 0 : static_cast<unsigned char>(std::exchange(delta, delta.substr(1)).front());
  };
  const auto take_size = [&] {
    std::size_t size = 0;
    for (std::size_t shift = 0, byte = 0x80; (byte & 0x80) != 0 && shift < 56; shift += 7) {
      byte = take();
      size |= (byte & 0x7F) << shift;
    }
    return size;
  };
  if (take_size() != base.size()) return std::nullopt;
  const std::size_t size = take_size();
  std::string result;
  while (!delta.empty() && result.size() <= std::min(size, largest_binary)) {
    const std::size_t order = take();
    if (order < 0x80) {
      result += delta.substr(0, order);
      delta.remove_prefix(std::min(order, delta.size()));
      continue;
    }
    std::uint64_t span = 0;  // Four bytes of offset and three of length. Those that are 0 are left out.
    for (int byte = 0; byte < 7; ++byte)
      span |= (order >> byte & 1) != 0 ? std::uint64_t{take()} << (8 * byte) : 0;
    const std::size_t offset = span & 0xFFFFFFFF;
    const std::size_t length = span >> 32 == 0 ? 0x10000 : span >> 32;
    if (offset + length > base.size()) return std::nullopt;
    result += base.substr(offset, length);
  }
  return result.size() == size ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace

Result<> read_binary_hunks(PatchReader& reader, FilePatch& patch) {
  const auto damaged = [&] {
    return reader.fault("the binary data is damaged, or over 64 MiB", "Make it anew with git diff --binary.");
  };
  while (reader.peek().starts_with("literal ") || reader.peek().starts_with("delta ")) {
    const auto header = reader.take();
    uLongf size = 0;
    std::from_chars(header.data() + header.find(' ') + 1, header.data() + header.size(), size);
    std::string packed;
    for (; !reader.peek().empty(); reader.take()) {
      if (!append_base85(reader.peek(), packed)) return damaged();
    }
    if (size > largest_binary) return damaged();
    BinaryHunk hunk{header.starts_with("delta"), std::string(size, '\0')};
    const int status = ::uncompress(reinterpret_cast<Bytef*>(hunk.data.data()), &size,
                                    reinterpret_cast<const Bytef*>(packed.data()), packed.size());
    if (status != Z_OK || size != hunk.data.size()) return damaged();
    patch.binary.push_back(std::move(hunk));
    reader.take();
  }
  if (patch.binary.empty()) return damaged();
  return {};
}

Result<std::string> apply_binary(std::string_view bytes, const std::vector<BinaryHunk>& hunks) {
  const auto run = [](std::string_view base, const BinaryHunk& hunk) {
    return hunk.delta ? apply_delta(base, hunk.data) : std::optional(hunk.data);
  };
  auto result = run(bytes, hunks.front());
  if (result && (hunks.size() > 1 ? run(*result, hunks[1]) == bytes : bytes.empty()))
    return std::move(*result);
  return fail(Code::conflict, "the binary patch was not made from this content",
              "Make it anew with git diff --binary.");
}

}  // namespace tenon::files
