#include "format/folder.hpp"

#include "common/descriptors.hpp"
#include "common/names.hpp"
#include "common/script_sources.hpp"
#include "format/platform.hpp"
#include "tenon/contracts/builds.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::bundle {
namespace {

bool is_there(const fs::path& path) {
  return ::access(path.c_str(), F_OK) == 0;
}

Result<fs::path> built_folder(const fs::path& folder) {
  const auto build_it = concat("Run `tenon module build ", folder.native(), "`.");
  if (!is_there(folder / manifest_name)) {
    return fail(Code::not_found, concat("there is no module.json in ", folder.native()),
                "Name a module's folder. `tenon module new` makes one.");
  }
  TENON_TRY(source, Manifest::read(folder));
  if (source.document.contains("code") || (!source.library.empty() && is_there(folder / source.library)))
    return folder;
  auto built = folder / "dist" / source.name;
  if (is_plain_name(source.name) && is_there(built / manifest_name)) {
    TENON_TRY(result, Manifest::read(built));
    for (const Json& change : Json::diff(source.document, result.document)) {
      const auto key = split(text_of(change, "path"), '/').back();
      if (has(std::array{"/$schema", "/library", "/code"}, text_of(change, "path"))) continue;
      return fail(Code::conflict,
                  concat("the build in ", built.native(), " is older than its module.json (see '", key, "')"),
                  build_it);
    }
    return built;
  }
  if (is_there(folder / "CMakeLists.txt") || is_there(folder / "Cargo.toml"))
    return fail(Code::not_found, concat("the module in ", folder.native(), " is not built"), build_it);
  return folder;
}

/// Its build is quick and confined, so what is packed is always the source as it is now.
Result<fs::path> build_script(const Call& call, const fs::path& source, const Json& manifest) {
  const auto name = text_of(manifest, "name");
  // A script's next build takes its locked dependencies from there. Other folders may be installed ones.
  const bool keeps_build = !is_script_file(source) && manifest.contains("script");
  const fs::path output = (keeps_build ? source : call.instance().cache_folder()) / "dist" / name;
  Request request{.kind = std::string(builds::builder_kind),
                  .name = "scripts",
                  .input = encode(builds::Building{source, output})};
  request.on_event = [&](const Json& event, std::string_view bytes) { call.emit(event, bytes); };
  return call.call(std::move(request)).map([&](const Reply&) { return fs::path(output); });
}

/// Times cannot prove that a build is stale, so this only warns.
void warn_of_later_edits(const Call& call, const fs::path& source, const fs::path& built) {
  constexpr std::array extensions{".c", ".h", ".cpp", ".hpp", ".cc", ".rs"};
  std::error_code fault;
  const auto built_at = fs::last_write_time(built / manifest_name, fault);
  for (fs::recursive_directory_iterator it(source, fault), end; !fault && it != end; it.increment(fault)) {
    if (is_by_product(it->path(), true)) it.disable_recursion_pending();
    if (has(extensions, it->path().extension().native()) && it->last_write_time(fault) > built_at)
      return call.log_warning(it->path().native(),
                              " is newer than the build that is packed. Run `tenon module build` first.");
  }
}

/// Relative paths, in order. A link counts as the file that it leads to.
Result<std::vector<std::string>> paths_to_pack(const fs::path& folder, const fs::path& output) {
  std::vector<std::string> paths;
  std::error_code fault;
  for (fs::recursive_directory_iterator it(folder, fault), end; !fault && it != end; it.increment(fault)) {
    const fs::path& path = it->path();
    std::error_code ignored;
    if (path.filename().native().starts_with('.') || path.extension() == ".tenon" ||
        fs::equivalent(path, output, ignored)) {
      it.disable_recursion_pending();
      continue;
    }
    if (it->is_symlink() && !lies_in(fs::canonical(path, ignored).native(), folder.native())) {
      return fail(Code::validation,
                  concat("the link ", path.native(), " leaves its folder, or leads nowhere"),
                  "Put a copy of the file in its place.");
    }
    if (!it->is_symlink() && it->is_directory()) continue;
    paths.push_back(path.lexically_relative(folder));
    if (paths.size() > most_files) break;  // The index is refused for it.
  }
  if (fault) return fail(system_error("read", folder.native(), fault.value()));
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

Result<Gathered> gather_module(const Call& call, const fs::path& folder, const fs::path& output,
                               std::uint64_t& room) {
  const Json given =
      manifest_text(folder)
          .and_then([](const std::string& text) { return parse_json(text, "", {.comments = true}); })
          .value_or(Json());
  const bool is_script = is_script_file(folder) || (runs_programs(given) && !given.contains("code"));
  TENON_TRY(found, is_script ? build_script(call, folder, given) : built_folder(folder));
  const fs::path built = fs::canonical(found);
  if (!is_script && !fs::equivalent(folder, built)) warn_of_later_edits(call, folder, built);
  TENON_TRY(manifest, Manifest::read(built));
  TENON_CHECK(check_manifest(call, manifest));
  TENON_TRY(paths, paths_to_pack(built, output));

  // Before any is read, so that a refusal takes no memory.
  std::uint64_t left = room;
  for (const auto& path : paths) {
    std::error_code unreadable;
    const auto size = fs::file_size(built / path, unreadable);
    if (unreadable) continue;
    if (size > left)
      return fail(over_size_limit("the unpacked size of the bundle", size_limit(call.instance())));
    left -= size;
  }

  Build build{manifest.name, manifest.version, std::string(any_platform)};
  std::vector<std::string> contents;
  std::string library_start;
  for (const auto& path : paths) {
    TENON_CHECK(call.proceed());
    const auto file = built / path;
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0) return fail(system_error("read", file.native()));
    TENON_TRY(content, read_file(file, room));
    room -= content.size();
    if (content.starts_with("-----BEGIN ") && contains(content.substr(0, 40), "PRIVATE KEY")) {
      return fail(Code::validation, concat(file.native(), " is a private key, and packing would publish it"),
                  "Move it out of the module's folder.");
    }
    if (path == manifest.library) library_start = content.substr(0, elf_header_size);
    build.files.push_back({path, content.size(), sha256_hex(content), (status.st_mode & S_IXUSR) != 0});
    contents.push_back(std::move(content));
  }
  build.platform = platform_of(library_start).value_or(build.platform);
  TENON_CHECK(check_build(build, manifest, library_start));

  Gathered gathered{std::move(manifest), build};
  for (std::size_t i = 0; i < contents.size(); ++i)
    gathered.contents[build.entry(build.files[i])] = std::move(contents[i]);
  return gathered;
}

}  // namespace tenon::bundle
