#include "search/ripgrep.hpp"
#include "tenon/support/open_exact.hpp"
#include "tools/tools.hpp"

namespace tenon::files {
namespace {

struct GlobInput {
  std::string pattern;
  std::string path = ".";
  bool ignored = false;
  std::uint32_t limit = 500;
  static constexpr auto fields =
      tenon::fields(field("pattern", &GlobInput::pattern,
                          "Such as src/**/*.{c,h}. Without a slash, it matches names at any depth")
                        .not_empty(),
                    field("path", &GlobInput::path, "The folder to search").defaulted(),
                    field("ignored", &GlobInput::ignored, "Also find what .gitignore names"),
                    field("limit", &GlobInput::limit, "Most files").range(1, 10'000).defaulted());
};

struct FoundFiles {
  std::vector<std::string> files;
  bool truncated = false;
  static constexpr auto fields = tenon::fields(field("files", &FoundFiles::files, "By path"),
                                               field("truncated", &FoundFiles::truncated, "There are more"));
};

Result<FoundFiles> find_files(const GlobInput& input, Call& call) {
  TENON_TRY(search, Search::prepare({input.path, input.pattern, input.ignored, "/pattern"}, call));
  TENON_TRY(output, search.run({"--files"}, call));
  auto paths = split(output, '\0');
  paths.pop_back();
  FoundFiles found;
  visit_in_order(std::move(paths), [&](std::string_view real) {
    if (!search.admits(real) || !open_exact(real, O_PATH)) return true;
    found.truncated = found.files.size() == input.limit;
    if (!found.truncated) found.files.push_back(search.shown(real));
    return !found.truncated;
  });
  found.truncated |= search.overflowed();
  return found;
}

std::string files_text(const FoundFiles& found) {
  if (found.files.empty() && !found.truncated) return "No files match.\n";
  return concat(printable(join(found.files, "\n")), '\n',
                found.truncated ? "[There are more: narrow the pattern, or raise limit.]\n" : "");
}

}  // namespace

void add_glob(Module& module) {
  module.tool("glob", "Find files by name", find_files)
      .read_only()
      .untrusted()
      .render(files_text)
      .set("rendersForModels", true)
      .prompt("It skips what .gitignore names; set ignored to look in build output or dependencies.");
}

}  // namespace tenon::files
