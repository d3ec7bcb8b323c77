// The installed bundles, in the data folder:
//
//   installed -> bundles/generations/N                  one rename flips it
//   bundles/generations/N/.generation.json              the set
//   bundles/generations/N/MODULE -> ../../store/HASH/modules/MODULE/PLATFORM
//   bundles/projects/KEY/{installed, generations, root}  the same for one project
//   bundles/store/HASH/                                 a bundle's files, never changed
//   bundles/work/                                       what is being made or removed
#pragma once

#include "common/project_bundles.hpp"
#include "format/reader.hpp"
#include "store/disk.hpp"

namespace tenon::bundle {

struct InstalledModule {
  std::string name;
  std::string version;
  std::string platform;
  static constexpr auto fields =
      tenon::fields(field("name", &InstalledModule::name), field("version", &InstalledModule::version),
                    field("platform", &InstalledModule::platform));
};

/// Where a bundle came from, and what it takes to get the same one again.
struct Origin {
  std::string source;
  std::optional<std::string> commit{};
  /// What a marketplace said of a plugin.
  std::optional<Json> entry{};
  /// NAME@SOURCE, which an upgrade follows.
  std::optional<std::string> listed_as{};
};

struct Installed {
  std::string name;
  std::string version;
  std::string sha256;
  std::optional<Signature> signature;
  std::string source;
  std::vector<InstalledModule> modules;
  // See Origin.
  std::optional<std::string> commit{};
  std::optional<Json> entry{};
  std::optional<std::string> listed_as{};
  static constexpr auto fields =
      tenon::fields(field("name", &Installed::name), field("version", &Installed::version),
                    field("sha256", &Installed::sha256), field("signature", &Installed::signature),
                    field("source", &Installed::source), field("modules", &Installed::modules),
                    field("commit", &Installed::commit), field("entry", &Installed::entry),
                    field("listedAs", &Installed::listed_as));

  std::optional<std::string> signer() const {
    return signature ? std::optional(signature->key) : std::nullopt;
  }
  bool holds(std::string_view module) const {
    return std::ranges::find(modules, module, &InstalledModule::name) != modules.end();
  }
};

using Bundles = std::vector<Installed>;

/// Null where there is none.
const Installed* bundle_named(const Bundles& bundles, std::string_view name);

/// Number 0 is the empty set before the first install. The others rise across all sets, so the higher of two
/// is the later change.
struct Generation {
  static constexpr std::uint32_t format = 1;
  std::uint64_t number = 0;
  std::optional<std::uint64_t> previous;
  Bundles bundles;
  /// The change that made it went into tenon.lock too, so undoing it does.
  std::optional<bool> recorded;
  static constexpr auto fields =
      tenon::fields(field("number", &Generation::number), field("previous", &Generation::previous),
                    field("bundles", &Generation::bundles), field("recorded", &Generation::recorded));
};

enum class Scope : std::uint8_t { user, project };
constexpr auto names_of(Scope /*any*/) {
  return std::array{"user", "project"};
}

/// One set of bundles, the user's or a project's, over the files that all sets share. Reading takes no lock.
class Store {
 public:
  Store(const Instance& instance, Scope scope);
  /// The user's, and then each project's.
  std::vector<Store> all_sets() const;

  Scope scope() const { return root_.empty() ? Scope::user : Scope::project; }
  /// Empty for the user's.
  const fs::path& root() const { return root_; }
  /// Whether anything was ever installed in it.
  bool exists() const { return current_number().has_value(); }

  /// Oldest first.
  std::vector<std::uint64_t> numbers() const;
  std::optional<std::uint64_t> current_number() const;
  Result<Generation> generation(std::uint64_t number) const;
  Result<Generation> current() const { return generation(current_number().value_or(0)); }

  /// Whether the host's module folder `folder` is that of any set.
  bool is_installed_folder(const fs::path& folder) const;
  fs::path link() const { return root_.empty() ? folder_.parent_path() / "installed" : project().link(); }
  fs::path module_folder(const Installed& bundle, const InstalledModule& module) const {
    return stored(bundle.sha256) / "modules" / module.name / module.platform;
  }

  Result<Index> index_of(const Installed& bundle) const {
    return read_document<Index>(stored(bundle.sha256) / index_name, "");
  }
  /// Whether the bundle's files are still those that were verified, and no others.
  Result<> check(const Installed& bundle) const;
  /// Whether the generation's folder leads to its bundles' modules, and to nothing else.
  Result<> check_links(const Generation& generation) const;

 protected:
  fs::path stored(const std::string& sha256) const { return folder_ / "store" / sha256; }
  ProjectBundles project() const { return ProjectBundles::of(root_, folder_.parent_path()); }
  fs::path set_folder() const { return root_.empty() ? folder_ : project().folder; }
  fs::path generation_folder(std::uint64_t number) const {
    return set_folder() / "generations" / concat(number);
  }
  /// A link that is made before its generation and then becomes `installed`, so it marks an unfinished one.
  fs::path next_link() const { return set_folder() / "next"; }
  static std::optional<std::uint64_t> number_behind(const fs::path& link);
  const fs::path& folder() const { return folder_; }

 private:
  Store(fs::path folder, fs::path root) : folder_(std::move(folder)), root_(std::move(root)) {}

  fs::path folder_;
  fs::path root_;
};

/// The sets that apply in this project: its own first, if it has one, and the user's.
std::vector<Store> sets_here(const Instance& instance);

}  // namespace tenon::bundle
