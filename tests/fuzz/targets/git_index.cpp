// The bytes of .git/index.
#include "rules/git_index.hpp"

#include "fuzz.hpp"

void fuzz(std::string_view input) {
  for (const std::size_t id_bytes : {20, 32}) {
    const auto names = tenon::workspace::names_in_index(input, id_bytes);
    expect(std::ranges::is_sorted(names), "the names are sorted");
    expect(names.size() <= input.size() / 60, "each name takes an entry");
  }
}
