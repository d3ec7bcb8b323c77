#include "parts.hpp"

#include <utility>

#include "tenon/support/glob.hpp"
#include "workspaces.hpp"

namespace tenon::project {
namespace {

constexpr std::string_view dependency_folders = "node_modules bower_components jspm_packages __pycache__";
/// Folders whose own folders are the parts.
constexpr std::string_view group_folders = "apps packages bridges services libs crates modules pkgs projects";
/// These are looked at first, so that no number of other folders hides them.
constexpr std::string_view likely_folders = "client server frontend backend web api app ui src src-tauri";

bool has_dotnet_manifest(const Folder& folder) {
  return !folder.ending_in({".sln", ".slnx", ".csproj", ".fsproj", ".vbproj"}).empty();
}

/// A Makefile does not count, since it may only drive the folders below it.
bool has_manifest(const Folder& folder) {
  // Each name costs a system call there, and few projects keep hundreds of files beside their manifest.
  if (!folder.is_listed()) return !folder.first_file({"package.json", "go.mod", "pyproject.toml"}).empty();
  return !folder
              .first_file({"package.json",
                           "project.json",
                           "deno.json",
                           "deno.jsonc",
                           "Cargo.toml",
                           "go.mod",
                           "go.work",
                           "pyproject.toml",
                           "setup.py",
                           "requirements.txt",
                           "Pipfile",
                           "manage.py",
                           "CMakeLists.txt",
                           "meson.build",
                           "pom.xml",
                           "build.gradle",
                           "build.gradle.kts",
                           "settings.gradle",
                           "settings.gradle.kts",
                           "Gemfile",
                           "composer.json",
                           "mix.exs",
                           "Package.swift",
                           "pubspec.yaml",
                           "build.zig"})
              .empty() ||
         has_dotnet_manifest(folder) || folder.has_folder("src-tauri");
}

class PartSearch {
 public:
  explicit PartSearch(Tree& tree) : tree_(tree), root_(tree.folder("")), bare_root_(!has_manifest(root_)) {}

  Parts run() && {
    add("");
    add_declared();
    add_conventional();
    add_declared();
    std::ranges::sort(parts_.list, {}, &Part::folder);
    return std::move(parts_);
  }

 private:
  bool is_part(std::string_view folder) const {
    return std::ranges::find(parts_.list, folder, &Part::folder) != parts_.list.end();
  }

  void add(const std::string& folder, const std::optional<std::string>& node_workspace = {}) {
    const auto excludes = [&](const Glob& pattern) { return pattern.matches(folder); };
    if (is_part(folder) || std::ranges::any_of(excluded_, excludes)) return;
    if (parts_.list.size() > most_parts) {
      parts_.complete = false;
    } else {
      parts_.list.push_back({folder, node_workspace});
    }
  }

  /// Also those of the members, since a folder such as `frontend/` may be a workspace itself.
  void add_declared() {
    for (; declaring_ < parts_.list.size(); ++declaring_) {
      const std::string folder = parts_.list[declaring_].folder;
      const Words node = node_workspaces(tree_, folder);
      for (const auto& pattern : node) {
        if (pattern.starts_with('!')) excluded_.emplace_back(path_in(folder, pattern.substr(1)));
      }
      for (const auto& pattern : node) add_matches(folder, pattern, folder);
      for (const auto& pattern : other_workspaces(tree_, folder)) add_matches(folder, pattern, {});
      if (tree_.folder(folder).has_folder("src-tauri")) add(path_in(folder, "src-tauri"));
    }
  }

  void add_matches(const std::string& from, const std::string& pattern,
                   const std::optional<std::string>& node_workspace) {
    constexpr std::size_t most_visits = 4 * most_parts;
    const auto whole = pattern.starts_with('!') ? std::nullopt : resolve_from(from, pattern);
    if (!whole) return;
    const auto wild = whole->find_first_of("*?[{");
    const Glob glob(*whole);
    Words pending{wild == std::string::npos ? *whole : std::string(folder_of(whole->substr(0, wild)))};
    for (std::size_t next = 0; next < pending.size() && parts_.complete; ++next) {
      const std::string folder = pending[next];
      if (!is_part(folder) && ++visits_ > most_visits) parts_.complete = false;
      const bool found = glob.matches(folder) && has_manifest(tree_.folder(folder));
      if (found) add(folder, node_workspace);
      // Below a package, `**` would lead through all its sources.
      if ((found && folder != from) || !glob.may_match_below(folder)) continue;
      for (const auto& name : tree_.listed(folder).subfolders()) {
        if (!is_among(name, dependency_folders)) pending.push_back(path_in(folder, name));
      }
    }
  }

  void add_conventional() {
    auto names = root_.subfolders();
    std::erase_if(names, [&](const std::string& name) {
      // Beside a manifest these hold the shells of a React Native or Flutter app.
      return is_side_folder(name) || (!bare_root_ && is_among(name, "android ios macos windows linux"));
    });
    const auto is_likely = [](const std::string& name) {
      return is_among(name, likely_folders) || is_among(name, group_folders);
    };
    Words ordered;
    std::ranges::copy_if(names, std::back_inserter(ordered), is_likely);
    std::ranges::remove_copy_if(names, std::back_inserter(ordered), is_likely);
    Words others;
    for (const auto& name : look_at("", ordered)) {
      if (!is_among(name, group_folders)) {
        others.push_back(name);
        // With an __init__.py it is one Python package, as Django's `apps` often is.
      } else if (const Folder& group = tree_.listed(name); !group.has_file("__init__.py")) {
        look_at(name, group.subfolders());
      }
    }
    if (!bare_root_ && !root_.has_file("go.mod")) std::erase_if(others, std::not_fn(is_likely));
    look_deeper(std::move(others));
    // .NET keeps its tests in projects of their own, which no solution need list.
    for (const std::string tests : {"test", "tests"}) {
      if (!bare_root_ || !root_.has_folder(tests)) continue;
      auto folders = tree_.folder(tests).subfolders();
      folders.resize(std::min(folders.size(), most_plain_folders));
      folders.emplace_back();
      for (const auto& name : folders) {
        if (has_dotnet_manifest(tree_.folder(path_in(tests, name)))) add(path_in(tests, name));
      }
    }
  }

  /// Adds those of `names` in `parent` that have a manifest, and gives the others.
  Words look_at(const std::string& parent, const Words& names) {
    Words plain;
    for (const auto& name : names) {
      const auto path = path_in(parent, name);
      if (is_part(path) || is_side_folder(name) || !parts_.complete) continue;
      if (plain.size() == most_plain_folders) {
        tree_.note(path, concat("not searched, after ", most_plain_folders, " folders without a manifest"));
        break;
      }
      const Folder& folder = tree_.folder(path);
      if (!has_manifest(folder)) {
        plain.push_back(path);
        if (folder.is_listed() && folder.has_file("Makefile") && !root_.has_file("Makefile")) add(path);
        // A submodule is another project, unless the root is nothing but a holder of such.
      } else if (bare_root_ || !folder.has_file(".git")) {
        add(path);
      }
    }
    return plain;
  }

  /// A root without a manifest may keep its projects anywhere, and so may a Go module its nested ones. Others
  /// keep them below the likely folders.
  void look_deeper(Words pending) {
    std::size_t plain = 0;
    for (std::size_t next = 0; next < pending.size(); ++next) {
      for (const auto& name : tree_.folder(pending[next]).subfolders()) {
        const auto path = path_in(pending[next], name);
        if (is_side_folder(name)) continue;
        const Folder& folder = tree_.folder(path);
        const bool is_likely =
            is_among(path.substr(0, path.find('/')), likely_folders) && !folder.has_file(".git");
        if (bare_root_ || is_likely ? has_manifest(folder) : folder.has_file("go.mod")) {
          add(path);
        } else {
          pending.push_back(path);
          ++plain;
        }
        if (plain == most_plain_folders || !parts_.complete) return;
      }
    }
  }

  static constexpr std::size_t most_plain_folders = 32;

  Tree& tree_;
  const Folder& root_;
  bool bare_root_;
  Parts parts_;
  std::vector<Glob> excluded_;
  std::size_t declaring_ = 0;
  std::size_t visits_ = 0;
};

}  // namespace

Parts find_parts(Tree& tree) {
  return PartSearch(tree).run();
}

bool is_side_folder(std::string_view name) {
  const std::string lowered = lower_case(name);
  return is_among(lowered, dependency_folders) || lowered.starts_with('_') || lowered.starts_with("build-") ||
         lowered.starts_with("cmake-build-") ||
         is_among(
             lowered,
             "vendor vendored third_party third-party thirdparty 3rdparty external extern deps subprojects "
             "venv env build builddir dist out target bin obj tmp temp coverage doc docs documentation "
             "website example examples sample samples demo demos template templates playground test tests "
             "testdata fixtures e2e bench benches benchmark benchmarks fuzz fuzzing");
}

}  // namespace tenon::project
