// A file, and then a patch for it.
#include "fuzz.hpp"
#include "patch/content.hpp"

void fuzz(std::string_view input) {
  using namespace tenon::files;
  const std::string file = tenon::concat(take_part(input), '\n');
  const auto patches = parse_patch(input);
  if (!passed(patches)) return;
  for (const FilePatch& patch : *patches) {
    expect(!patch.paths.empty(), "each part names a file");
    passed(patch_content(file, patch));
    passed(patch_content(std::string_view(file).substr(0, file.size() - 1), patch));
    passed(patch_content("", patch));
  }
}
