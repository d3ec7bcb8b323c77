#include "kernel/settings/project_modules.hpp"

#include <map>

#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

/// Each file's name and content, or a link's target, in an order and a form that no two folders share.
Result<std::string> folder_content(const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  std::size_t size = 0;
  std::error_code fault;
  for (std::filesystem::recursive_directory_iterator it(folder, fault), end; !fault && it != end;
       it.increment(fault)) {
    std::string& kept = files[it->path().lexically_relative(folder)];
    if (it->is_symlink(fault))
      kept = concat("link ", std::filesystem::read_symlink(it->path(), fault).native());
    if (it->is_directory(fault)) continue;
    TENON_TRY(content, read_file(it->path()));
    size += content.size();
    if (size > default_read_limit) {
      return fail(Code::validation, concat(folder.native(), " holds more than 64 MiB"),
                  "Install so large a module as a bundle.");
    }
    kept += concat('\0', content);
  }
  if (fault) return fail(system_error("read", folder.native(), fault.value()));
  std::string whole;
  for (const auto& [name, content] : files) whole += concat(name, '\0', content.size(), '\0', content);
  return whole;
}

}  // namespace

Trust trust_in_manifest(const TrustStore& store, const std::filesystem::path& folder) {
  const auto file = folder / "module.json";
  return store.of(file, read_file(file).value_or(""));
}

Trust trust_in_folder(const TrustStore& store, const std::filesystem::path& folder) {
  const auto content = folder_content(folder);
  return content ? store.of(folder, *content) : Trust::outdated;
}

Result<ModuleSnapshot> ModuleSnapshot::take(const std::filesystem::path& folder) {
  TENON_TRY(content, folder_content(folder));
  TENON_TRY(manifest, read_file(folder / "module.json"));
  return ModuleSnapshot{folder, std::move(manifest), std::move(content)};
}

Result<> give_trust(const TrustStore& store, const ModuleSnapshot& module) {
  TENON_CHECK(store.give(module.folder, module.content));
  return store.give(module.folder / "module.json", module.manifest);
}

Result<> revoke_trust(const TrustStore& store, const std::filesystem::path& folder) {
  return store.revoke(folder / "module.json").and_then([&] { return store.revoke(folder); });
}

Error untrusted_module(Trust trust) {
  return {Code::forbidden,
          trust == Trust::outdated ? "it comes with the project, and changed since it was trusted"
                                   : "it comes with the project, and is not trusted",
          "Look at it with `tenon module info`, then run `tenon trust`."};
}

}  // namespace tenon::runtime
