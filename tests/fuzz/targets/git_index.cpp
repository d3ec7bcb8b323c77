// The bytes of .git/index.
#include "rules/git_index.hpp"

#include "fuzz.hpp"

void fuzz(std::string_view input) {
  for (const std::size_t id_bytes : {20, 32}) {
    for (const auto& entry : tenon::workspace::entries_in_index(input, id_bytes))
      expect(entry.flags_at + 2 <= input.size(), "the flags lie in the index");
  }
}
