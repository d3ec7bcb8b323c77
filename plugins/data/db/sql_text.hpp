// The little that must be known of SQL without a parser. Strings, quoted names and comments are as
// PostgreSQL's.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::db {

struct Outline {
  /// In small letters.
  std::string first_word;
  /// The numbers of the parameters that it names.
  std::set<std::size_t> parameters;
  /// It has the word RETURNING.
  bool returning = false;
};

Outline outline_of(std::string_view statement);

/// Without the semicolons, and without those that are empty.
std::vector<std::string_view> statements_in(std::string_view script);

/// COLLATE "C" becomes SQLite's name for the same order.
std::string with_sqlite_collation(std::string_view sql);

}  // namespace tenon::db
