// The installed bundles, in the data folder:
//
//   installed -> bundles/generations/N                  one rename flips it
//   bundles/generations/N/.generation.json              the set
//   bundles/generations/N/MODULE -> ../../store/HASH/modules/MODULE/PLATFORM
//   bundles/store/HASH/                                 a bundle's files, never changed
//   bundles/work/                                       what is being made or removed
#pragma once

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

struct Installed {
  std::string name;
  std::string version;
  std::string sha256;
  std::optional<Signature> signature;
  std::string source;
  std::vector<InstalledModule> modules;
  static constexpr auto fields =
      tenon::fields(field("name", &Installed::name), field("version", &Installed::version),
                    field("sha256", &Installed::sha256), field("signature", &Installed::signature),
                    field("source", &Installed::source), field("modules", &Installed::modules));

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

/// Number 0 is the empty set before the first install.
struct Generation {
  static constexpr std::uint32_t format = 1;
  std::uint64_t number = 0;
  std::optional<std::uint64_t> previous;
  Bundles bundles;
  static constexpr auto fields =
      tenon::fields(field("number", &Generation::number), field("previous", &Generation::previous),
                    field("bundles", &Generation::bundles));
};

/// Reading takes no lock.
class Store {
 public:
  explicit Store(const Instance& instance) : folder_(bundles_folder(instance)) {}

  /// Oldest first.
  std::vector<std::uint64_t> numbers() const;
  std::optional<std::uint64_t> current_number() const;
  Result<Generation> generation(std::uint64_t number) const;
  Result<Generation> current() const { return generation(current_number().value_or(0)); }

  /// Whether the host's module folder `folder` is that of the installed bundles.
  bool is_installed_folder(const fs::path& folder) const;
  fs::path link() const { return folder_.parent_path() / "installed"; }
  fs::path module_folder(const Installed& bundle, const InstalledModule& module) const {
    return stored(bundle.sha256) / "modules" / module.name / module.platform;
  }

  /// Whether the bundle's files are still those that were verified, and no others.
  Result<> check(const Installed& bundle) const;
  /// Whether the generation's folder leads to its bundles' modules, and to nothing else.
  Result<> check_links(const Generation& generation) const;

 protected:
  fs::path stored(const std::string& sha256) const { return folder_ / "store" / sha256; }
  fs::path generation_folder(std::uint64_t number) const { return folder_ / "generations" / concat(number); }
  /// A link that is made before its generation and then becomes `installed`, so it marks an unfinished one.
  fs::path next_link() const { return folder_ / "next"; }
  static std::optional<std::uint64_t> number_behind(const fs::path& link);
  const fs::path& folder() const { return folder_; }

 private:
  fs::path folder_;
};

inline constexpr const char* generation_file = ".generation.json";

}  // namespace tenon::bundle
