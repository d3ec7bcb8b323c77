#include "caches.hpp"

#include <dirent.h>

#include "environment.hpp"
#include "paths.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon::sandbox {
namespace {

struct Toolchain {
  /// The ends of the names of its files.
  std::string_view marks;
  /// Below the home folder.
  std::string_view caches;
};

constexpr std::array<Toolchain, 11> cached_toolchains{{
    {"package.json", ".npm .local/share/pnpm/store .cache/node/corepack .cache/ms-playwright"},
    {"pnpm-lock.yaml", ".cache/pnpm"},
    {"yarn.lock", ".cache/yarn .yarn/berry"},
    {"pyproject.toml requirements.txt setup.py", ".cache/pip .cache/uv .cache/ms-playwright"},
    {"Cargo.toml", ".cargo/registry .cargo/git"},
    {"go.mod", "go/pkg/mod go/pkg/sumdb .cache/go-build"},
    {"pom.xml", ".m2/repository .m2/wrapper/dists"},
    {".gradle .gradle.kts", ".gradle/caches .gradle/wrapper"},
    {".csproj .fsproj .sln", ".nuget/packages"},
    {"deno.json deno.jsonc", ".cache/deno/remote .cache/deno/npm"},
    {"pubspec.yaml", ".pub-cache/hosted"},
}};

/// So that a start costs no more in a huge project.
constexpr std::size_t most_names = 300;

void list_names(const std::string& folder, std::vector<std::string>& files,
                std::vector<std::string>* folders) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  for (std::size_t count = 0; listing && count < most_names; ++count) {
    const dirent* entry = ::readdir(listing.get());
    if (entry == nullptr) return;
    if (entry->d_name[0] == '.') continue;
    if (entry->d_type != DT_DIR) files.emplace_back(entry->d_name);
    if (entry->d_type == DT_DIR && folders != nullptr) folders->push_back(concat(folder, '/', entry->d_name));
  }
}

std::vector<std::string> files_near(const std::string& root) {
  constexpr std::size_t most_folders = 16;
  std::vector<std::string> files;
  std::vector<std::string> folders;
  list_names(root, files, &folders);
  std::erase(folders, root + "/node_modules");
  if (folders.size() > most_folders) {
    std::erase_if(folders, [&](std::string_view it) {
      return !has(split("api app backend cli client docs frontend server site src ui web website", ' '),
                  it.substr(root.size() + 1));
    });
  }
  for (const std::string& folder : folders) list_names(folder, files, nullptr);
  return files;
}

}  // namespace

std::vector<Cache> project_caches(const Instance& instance, const std::string& home) {
  const std::string root = instance.root();
  const auto files = files_near(root);
  std::vector<Cache> caches;
  for (const auto& [marks, places] : cached_toolchains) {
    const auto is_there = [&](std::string_view mark) {
      return std::ranges::any_of(files, [&](const std::string& name) { return name.ends_with(mark); });
    };
    if (std::ranges::none_of(split(marks, ' '), is_there)) continue;
    for (const auto place : split(places, ' ')) {
      const bool moved = place.starts_with(".cargo/") && variable("CARGO_HOME").starts_with('/');
      Cache cache{moved ? normal_path(place.substr(7), variable("CARGO_HOME")) : concat(home, '/', place),
                  instance.cache_folder() / "projects" / concat(fnv1a(root)) /
                      join(split(trim(place, "."), '/'), "-")};
      std::error_code fault;
      if (!is_present(cache.source)) std::filesystem::create_directories(cache.source, fault);
      if (!fault && std::ranges::find(caches, cache.path, &Cache::path) == caches.end())
        caches.push_back(std::move(cache));
    }
  }
  return caches;
}

}  // namespace tenon::sandbox
