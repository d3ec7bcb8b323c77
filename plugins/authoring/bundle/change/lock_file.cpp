#include "change/lock_file.hpp"

#include <set>

#include "change/requirements.hpp"
#include "sources/opening.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::bundle {
namespace {

std::string_view doubt_about(Call& call, const Pinned& pinned, const fs::path& base) {
  if (is_url(pinned.source))
    return contains(pinned.source, "?") ? "has a query, which may hold a secret" : "";
  const auto opened = open_origin(call, pinned.origin(), base);
  if (!opened || !is_pinned(*opened->reader, pinned)) return "no longer holds it";
  return pinned.source.starts_with('/') ? "is outside the project" : "";
}

}  // namespace

Result<LockFile> LockFile::read(const fs::path& file) {
  const char* hint = "Write it with `tenon bundle lock`, where the bundles are installed.";
  auto lock = read_document<LockFile>(file, hint);
  if (!lock && lock.error().code == Code::not_found) lock.error().hint = hint;
  TENON_CHECK(lock);
  std::set<std::string_view> names;
  for (const Pinned& pinned : lock->bundles) {
    if (!names.insert(pinned.name).second)
      return fail(Code::validation, concat(file.native(), " lists '", one_line(pinned.name), "' twice"),
                  hint);
  }
  return lock;
}

Result<LockFile> LockFile::of_project(const Instance& instance) {
  auto lock = read(instance.root() / lock_file_name);
  if (!lock && lock.error().code == Code::not_found) return LockFile{};
  return lock;
}

Result<> LockFile::write(const fs::path& file) const {
  // A link of that name came with the repository, so it is replaced and not followed.
  const Descriptor folder(::open(file.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!folder) return fail(system_error("write", file.native()));
  TENON_CHECK(replace_file_at(folder.get(), file.filename(), document_text(*this), file.native()));
  return {};
}

bool LockFile::drop(std::string_view name) {
  return std::erase_if(bundles, [&](const Pinned& it) { return it.name == name; }) > 0;
}

void LockFile::follow(const Bundles& before, const Bundles& after, const Bundles& asked, const Store& store) {
  for (const Installed& old : before) {
    if (bundle_named(after, old.name) == nullptr) drop(old.name);
  }
  for (const Installed& bundle : after) {
    const Installed* old = bundle_named(before, bundle.name);
    if (old != nullptr && encode(*old) == encode(bundle) && bundle_named(asked, bundle.name) == nullptr)
      continue;
    drop(bundle.name);
    bundles.push_back(pin(store, bundle, store.root(), store.root()));
  }
  std::ranges::sort(bundles, {}, &Pinned::name);
}

Pinned pin(const Store& store, const Installed& bundle, const fs::path& base, const fs::path& root) {
  Pinned pinned{bundle.name, bundle.version, bundle.sha256, bundle.signer(), bundle.source,
                {},          bundle.commit,  bundle.entry,  bundle.listed_as};
  for (const auto& module : bundle.modules) {
    const auto manifest = Manifest::read(store.module_folder(bundle, module));
    if (!manifest || is_guard(*manifest)) pinned.guards = true;
  }
  if (lies_in_any(bundle.source, {base, root}))
    pinned.source = fs::path(bundle.source).lexically_relative(base);
  return pinned;
}

bool is_pinned(const Reader& reader, const Pinned& pinned) {
  return pinned.is({reader.index().name, reader.index().version, reader.sha256(), reader.signature()});
}

void warn_of_source(Call& call, const Pinned& pinned, const fs::path& base,
                    std::vector<std::string>& warnings) {
  const auto doubt = doubt_about(call, pinned, base);
  if (doubt.empty()) return;
  warnings.push_back(concat("the source of '", pinned.name, "' ", doubt,
                            ". Install it from a plain URL or a file in the project, and lock again."));
}

}  // namespace tenon::bundle
