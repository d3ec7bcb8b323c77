#include "kernel/catalog/record.hpp"

#include <bit>

namespace tenon::runtime {
namespace {

/// Against damage, not forgery. Four lanes keep up with memory, which fingerprint() does not.
std::uint64_t checksum_of(std::string_view bytes) {
  std::array<std::uint64_t, 4> lanes{bytes.size()};
  for (; bytes.size() >= sizeof lanes; bytes.remove_prefix(sizeof lanes)) {
    std::array<std::uint64_t, 4> words;
    std::memcpy(words.data(), bytes.data(), sizeof words);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < lanes.size(); ++i)
      lanes[i] = std::rotl((lanes[i] ^ words[i]) * 0x9E3779B97F4A7C15, 31);
  }
  return fingerprint({reinterpret_cast<const char*>(lanes.data()), sizeof lanes}) ^ fingerprint(bytes);
}

}  // namespace

std::string sealed(std::string_view bytes) {
  const auto checksum = checksum_of(bytes);
  RecordWriter writer;
  writer(checksum, bytes);
  return std::move(writer.bytes());
}

std::string_view unsealed(std::string_view bytes) {
  std::uint64_t checksum = 0;
  std::string_view content;
  RecordReader reader(bytes);
  reader(checksum, content);
  return checksum == checksum_of(content) ? content : std::string_view();
}

}  // namespace tenon::runtime
