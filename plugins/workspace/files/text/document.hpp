// A file's bytes, and the plainer text that a model sees and sends: no byte order mark, LF for CRLF, and
// U+FFFD for each byte that is not UTF-8.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/error.hpp"

namespace tenon::files {

inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

struct Document {
  std::string mark;  ///< The byte order mark, if any.
  std::string body;  ///< What follows it. Well-formed UTF-16 has become UTF-8.

  static Document parse(std::string_view bytes);
  std::string bytes() const;
  bool is_binary() const;
};

using Lines = std::vector<std::string_view>;

/// Each line with its ending.
Lines lines_of(std::string_view text);
/// "\r\n", "\n" or nothing.
std::string_view ending_of(std::string_view line);
std::string_view without_ending(std::string_view line);
std::string_view without_mark(std::string_view text);
/// The ending of the line at `offset`, else that of the one before, else LF.
std::string_view ending_near(std::string_view text, std::size_t offset);

/// With U+FFFD for each byte that is not UTF-8.
std::string legible(std::string_view text);

/// Plain text that knows where each part of it came from. `raw` must outlive it.
class PlainText {
 public:
  explicit PlainText(std::string_view raw);
  std::string_view text() const { return shifts_.size() == 1 ? raw_ : text_; }
  std::size_t raw_offset(std::size_t offset) const;

 private:
  std::string_view raw_;
  std::string text_;
  std::vector<std::pair<std::size_t, std::size_t>> shifts_{
      {0, 0}};  // Offsets, plain and raw, that correspond.
};

}  // namespace tenon::files
