// A model's Markdown for a terminal, line by line as it comes. This does no I/O.
#pragma once

#include <string>
#include <vector>

namespace tenon::runs {

class Markdown {
 public:
  /// `text` holds no control characters. It gives the lines that are now complete.
  std::string take(std::string_view text);
  /// What it holds back, as it was written.
  std::string pending() const;
  /// Gives the rest, and starts anew.
  std::string finish();

 private:
  std::string line_of(std::string_view line);
  std::string table();

  std::string line_;
  /// The marks that opened the block of code that it is in.
  std::string fence_;
  std::vector<std::string> rows_;
};

}  // namespace tenon::runs
