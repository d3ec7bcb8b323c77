#include "tenon/support/encoding.hpp"
#include "tools/tools.hpp"

namespace tenon::files {
namespace {

struct ListInput {
  std::string path = ".";
  std::uint32_t limit = 500;
  static constexpr auto fields =
      tenon::fields(field("path", &ListInput::path, "The folder").defaulted(),
                    field("limit", &ListInput::limit, "Most entries").range(1, 10'000).defaulted());
};

struct Listed {
  std::string path;
  std::vector<workspace::Entry> entries;
  std::size_t total = 0;
  bool truncated = false;
  static constexpr auto fields =
      tenon::fields(field("path", &Listed::path), field("entries", &Listed::entries, "By name"),
                    field("total", &Listed::total), field("truncated", &Listed::truncated));
};

Result<Listed> list_dir(const ListInput& input, Call& call) {
  const auto list = [&](const std::string& path) { return call.use(workspace::list, {path}); };
  TENON_TRY(listing, with_look_alike(call, input.path.empty() ? "." : input.path, list));
  const std::size_t total = listing.entries.size();
  if (total > input.limit) listing.entries.resize(input.limit);
  return Listed{std::move(listing.path), std::move(listing.entries), total, total > input.limit};
}

std::string listed_text(const Listed& listed) {
  std::string text = listed.total == 0 ? "[an empty folder]\n" : "";
  for (const workspace::Entry& entry : listed.entries) {
    text += concat(entry.name, entry.type == workspace::FileType::folder ? "/" : "",
                   entry.target ? " -> " + *entry.target : "", '\n');
  }
  if (listed.truncated) text += concat('[', listed.total - listed.entries.size(), " more: raise limit.]\n");
  return printable(text);
}

}  // namespace

void add_list_dir(Module& module) {
  module.tool("list_dir", "List a folder", list_dir)
      .read_only()
      .untrusted()
      .render(listed_text)
      .set("rendersForModels", true)
      .prompt("It shows one level. Use glob to look through a tree.");
}

}  // namespace tenon::files
