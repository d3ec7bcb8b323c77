// Replacing exact text in a file's bytes.
#pragma once

#include <string>
#include <vector>

#include "tenon/error.hpp"
#include "tenon/fields.hpp"

namespace tenon::files {

struct Edit {
  std::string old;
  std::string fresh;
  bool all = false;
  static constexpr auto fields = tenon::fields(
      field("old", &Edit::old, "The exact text, with enough around it to be unique").not_empty(),
      field("new", &Edit::fresh, "What replaces it, taken literally"),
      field("all", &Edit::all, "Replace every occurrence"));
};

struct Edited {
  std::string bytes;
  std::size_t replacements = 0;
};

/// Each edit is looked for in the file as it was, so their order does not matter and they must not overlap.
/// One that is not there is looked for in what the edits before it give.
Result<Edited> apply_edits(std::string_view bytes, const std::vector<Edit>& edits);

}  // namespace tenon::files
