// tenon.lock comes with a repository. It says which bundles, and never whom to trust.
#pragma once

#include "store/store.hpp"

namespace tenon::bundle {

struct Pinned {
  std::string name;
  std::string version;
  std::string sha256;
  std::optional<std::string> signer;
  std::string source;
  /// Whether it holds a guard, so that no agent may work without it.
  std::optional<bool> guards;
  // See Origin.
  std::optional<std::string> commit{};
  std::optional<Json> entry{};
  std::optional<std::string> listed_as{};
  static constexpr auto fields = tenon::fields(
      field("name", &Pinned::name), field("version", &Pinned::version), field("sha256", &Pinned::sha256),
      field("signer", &Pinned::signer), field("source", &Pinned::source), field("guards", &Pinned::guards),
      field("commit", &Pinned::commit), field("entry", &Pinned::entry),
      field("listedAs", &Pinned::listed_as));

  Origin origin() const { return {source, commit, entry, listed_as}; }

  bool is(const Installed& bundle) const {
    return bundle.name == name && bundle.version == version && bundle.sha256 == sha256 &&
           bundle.signer() == signer;
  }
};

struct LockFile {
  static constexpr std::uint32_t format = 1;
  std::vector<Pinned> bundles;
  static constexpr auto fields = tenon::fields(field("bundles", &LockFile::bundles));

  static Result<LockFile> read(const fs::path& file);
  /// The one in the project root, which is empty where there is none.
  static Result<LockFile> of_project(const Instance& instance);
  Result<> write(const fs::path& file) const;

  /// Whether it listed that bundle.
  bool drop(std::string_view name);
  /// Takes over the step from `before` to `after`, and `asked` in any case. What it lists beside those stays,
  /// since a teammate may have added it since the last sync.
  void follow(const Bundles& before, const Bundles& after, const Bundles& asked, const Store& store);
};

/// With a source in the project as a path from `base`, the lock file's folder.
Pinned pin(const Store& store, const Installed& bundle, const fs::path& base, const fs::path& root);

bool is_pinned(const Reader& reader, const Pinned& pinned);

/// Warns where a teammate may not get the bundle from its source.
void warn_of_source(Call& call, const Pinned& pinned, const fs::path& base,
                    std::vector<std::string>& warnings);

}  // namespace tenon::bundle
