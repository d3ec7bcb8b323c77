#include "kernel/settings/project_modules.hpp"

#include <map>

#include "common/script_sources.hpp"

namespace tenon::runtime {

Result<std::string> source_content(const std::filesystem::path& source, bool is_built) {
  if (is_script_file(source)) return read_file(source);
  std::map<std::string, std::string> files;
  std::size_t size = 0;
  std::error_code fault;
  for (std::filesystem::recursive_directory_iterator it(source, fault), end; !fault && it != end;
       it.increment(fault)) {
    if (is_built && is_by_product(it->path(), it.depth() == 0)) {
      it.disable_recursion_pending();
      continue;
    }
    std::string& kept = files[it->path().lexically_relative(source)];
    if (it->is_symlink(fault))
      kept = concat("link ", std::filesystem::read_symlink(it->path(), fault).native());
    if (it->is_directory(fault)) continue;
    TENON_TRY(content, read_file(it->path()));
    size += content.size();
    if (size > default_read_limit) {
      return fail(Code::validation, concat(source.native(), " holds more than 64 MiB"),
                  "Install so large a module as a bundle.");
    }
    kept += concat('\0', content);
  }
  if (fault) return fail(system_error("read", source.native(), fault.value()));
  std::string whole;
  for (const auto& [name, content] : files) whole += concat(name, '\0', content.size(), '\0', content);
  return whole;
}

Trust trust_in(const TrustStore& store, const Module& module, bool whole) {
  const auto source = module.source();
  const bool is_built = !module.built_from.empty();
  if (!whole && !is_built)
    return store.of(source / "module.json", read_file(source / "module.json").value_or(""));
  const auto content = source_content(source, is_built);
  return content ? store.of(source, *content) : Trust::outdated;
}

Result<> require_trust(Trust trust) {
  if (trust == Trust::given) return {};
  return fail(Code::forbidden,
              trust == Trust::outdated ? "it comes with the project, and changed since it was trusted"
                                       : "it comes with the project, and is not trusted",
              "Look at it with `tenon module info`, then run `tenon trust`.");
}

}  // namespace tenon::runtime
