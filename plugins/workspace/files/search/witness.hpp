// Reads through the jail what ripgrep says that a file holds.
#pragma once

#include <optional>
#include <string>

#include "search/hits.hpp"
#include "tenon/support/file.hpp"

namespace tenon::files {

inline constexpr std::size_t widest_hit = 400;

class Witness {
 public:
  explicit Witness(std::string_view real);

  bool may_be_a_key() const;
  /// As read_file judges it.
  bool is_binary() const;
  /// The hit's line, or the part of a long one around its match. Nothing if the file does not hold it.
  std::optional<std::string> excerpt(const Hit& hit);

 private:
  std::string bytes_at(std::uint64_t offset, std::size_t size) const;
  bool confirms(std::uint64_t offset, std::string_view text);

  Descriptor file_;
  /// Behind a byte order mark, offsets count in the decoded text.
  std::optional<std::string> decoded_;
};

}  // namespace tenon::files
