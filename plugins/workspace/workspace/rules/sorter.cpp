#include "rules/sorter.hpp"

#include "disk/exact.hpp"
#include "disk/paths.hpp"
#include "rules/repository.hpp"

namespace tenon::workspace {
namespace {

using namespace std::string_view_literals;

/// A build leaves one of these at the top of its folder.
constexpr std::array build_marks{"CACHEDIR.TAG"sv, "CMakeCache.txt"sv, "pyvenv.cfg"sv, ".rustc_info.json"sv,
                                 "meson-private"sv};
/// Nobody gives such a name to a file of their own.
constexpr std::array generated_names{"node_modules"sv, "__pycache__"sv, "CMakeFiles"sv,   ".pytest_cache"sv,
                                     ".mypy_cache"sv,  ".ruff_cache"sv, ".gradle"sv,      ".dart_tool"sv,
                                     ".zig-cache"sv,   ".turbo"sv,      ".parcel-cache"sv};
/// These are generated where git ignores them.
constexpr std::array likely_folders{"build"sv,    "_build"sv,     ".build"sv, "target"sv, "dist"sv,
                                    "out"sv,      "obj"sv,        "bin"sv,    "deps"sv,   "vendor"sv,
                                    "coverage"sv, ".cache"sv,     ".next"sv,  ".nuxt"sv,  ".tox"sv,
                                    "zig-out"sv,  ".svelte-kit"sv};
constexpr std::array likely_endings{".o"sv,   ".a"sv,     ".so"sv,          ".d"sv,       ".lo"sv,
                                    ".pyc"sv, ".class"sv, ".tsbuildinfo"sv, ".egg-info"sv};

bool looks_generated(std::string_view name, bool is_folder) {
  return (is_folder && (has(likely_folders, name) || name.starts_with("build-"))) ||
         std::ranges::any_of(likely_endings, [&](auto ending) { return name.ends_with(ending); });
}

}  // namespace

void Sorter::add_patterns(Folder& folder, const std::string& base, const std::string& file) {
  constexpr std::size_t largest = std::size_t{1} << 20;
  if (::access(file.c_str(), F_OK) != 0) return;
  if (const auto text = read_text(file, largest))
    folder.patterns = std::make_shared<Patterns>(Patterns{base, IgnoreFile(*text), folder.patterns});
}

Sorter::Folder Sorter::root_folder() const {
  Folder root;
  const auto repository = Repository::around(layout_.root);
  // One in the home folder, as for dotfiles, usually ignores everything.
  const bool counts = repository && !lies_in(layout_.home, repository->work_tree);
  const std::string top = counts ? repository->work_tree : layout_.root;
  for (const auto& file : counts ? repository->exclude_files(layout_.home) : std::vector<std::string>())
    add_patterns(root, top, file);
  add_patterns(root, top, child_of(top, ".gitignore"));
  for (const auto& folder : steps_to(layout_.root, top))
    add_patterns(root, folder, child_of(folder, ".gitignore"));
  return root;
}

Sort Sorter::sort_in(const Folder& parent, const std::string& path, bool is_folder) {
  if (parent.sort == Sort::generated) return Sort::generated;
  const std::string name = leaf_of(path);
  // pytest fills its cache under the last of these names, and then renames it.
  if (has(generated_names, name) || has(build_marks, name) || name.starts_with("pytest-cache-files-"))
    return Sort::generated;
  std::optional<bool> ignored;
  if (parent.sort == Sort::ignored) ignored = true;
  for (const Patterns* each = parent.patterns.get(); each != nullptr && !ignored; each = each->weaker.get())
    ignored = each->file.ignores(below(path, each->base), is_folder);
  if (!ignored.value_or(false)) return Sort::source;
  return looks_generated(name, is_folder) ? Sort::generated : Sort::ignored;
}

bool Sorter::is_tracked(const std::string& path, bool is_folder) {
  if (!std::exchange(index_is_current_, true)) {
    const auto repository = Repository::around(layout_.root);
    const auto index = repository ? stamp_of(child_of(repository->own_folder, "index")) : std::nullopt;
    if (std::exchange(index_, index) != index) {
      tracked_ = repository ? repository->tracked_names() : std::vector<std::string>();
      work_tree_ = repository ? repository->work_tree : "";
    }
  }
  const std::string name = concat(below(path, work_tree_), is_folder ? "/" : "");
  const auto next = std::ranges::lower_bound(tracked_, name);
  return next != tracked_.end() && (is_folder ? next->starts_with(name) : *next == name);
}

const Sorter::Folder& Sorter::folder_at(std::string_view name) {
  if (const auto known = folders_.find(name); known != folders_.end()) return known->second;
  const std::string path(name);
  if (path.size() <= layout_.root.size()) return folders_[path] = root_folder();
  Folder folder = folder_at(parent_of(path));
  folder.sort = sort_in(folder, path, true);
  const auto is_marked = [&](std::string_view leaf) {
    const std::string mark = child_of(path, leaf);
    return ::access(mark.c_str(), F_OK) == 0 && (!believes_ || believes_(mark)) && !is_tracked(path, true);
  };
  if (folder.sort != Sort::generated && std::ranges::any_of(build_marks, is_marked))
    folder.sort = Sort::generated;
  if (folder.sort == Sort::source) add_patterns(folder, path, child_of(path, ".gitignore"));
  return folders_[path] = std::move(folder);
}

Sort Sorter::sort_of(const std::string& path, bool is_folder) {
  if (is_folder) return folder_at(path).sort;
  const Sort sort = sort_in(folder_at(parent_of(path)), path, false);
  return sort == Sort::source || is_tracked(path, false) ? Sort::source : sort;
}

void Sorter::notice(const std::string& path) {
  const std::string name = leaf_of(path);
  if (name != ".gitignore" && !has(build_marks, name)) return;
  const auto known = folders_.find(parent_of(path));
  if (known != folders_.end() && known->second.sort != Sort::generated) forget();
}

}  // namespace tenon::workspace
