// Lists of words, and the words in a name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::project {

using Words = std::vector<std::string>;

/// The parts of a script's name between punctuation, in lower case.
Words name_segments(std::string_view name);

/// Whether `word` is in `list`, whose words are separated by spaces.
bool is_among(std::string_view word, std::string_view list);
bool any_among(const Words& words, std::string_view list);

/// `text` without control characters. A repository's names must not start a line or steer a terminal.
std::string one_line(std::string text);

}  // namespace tenon::project
