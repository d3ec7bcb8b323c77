// A source: a static file that lists plugins and bundles, as Claude Code's and Codex's marketplaces do.
#pragma once

#include "sources/opening.hpp"

namespace tenon::bundle {

struct Source {
  std::string name;
  std::string location;
  static constexpr auto fields =
      tenon::fields(field("name", &Source::name), field("location", &Source::location));
};

/// The user's, in the settings folder.
struct Sources {
  static constexpr std::uint32_t format = 1;
  std::vector<Source> sources;
  static constexpr auto fields = tenon::fields(field("sources", &Sources::sources));

  static Result<Sources> read(const Instance& instance);
  Result<> write(const Instance& instance) const;
};

struct Offer {
  std::string name;
  std::string source;
  std::string version;
  std::string description;
  /// Where it is, or why Tenon cannot get it.
  Result<Origin> origin;
  /// Of a bundle of Tenon's: its hash, and each module as NAME@VERSION.
  std::string sha256{};
  std::vector<std::string> modules{};
};

struct Marketplace {
  std::string name;
  std::vector<Offer> offers;
};

inline constexpr const char* own_marketplace_file = "marketplace.json";

/// As it is now, so a repository is fetched.
Result<Marketplace> read_marketplace(Call& call, const Source& source);

/// The newest of that name.
Result<Offer> find_offer(Call& call, const std::string& name, const std::string& source);
/// The newest with such a module, from the first source that has one. `preferred` is asked first.
std::optional<Offer> find_module(Call& call, const Requirement& wanted, std::string_view preferred);
Result<Opened> open_offer(Call& call, const Offer& offer, bool may_build);

/// The marketplace's folder that holds this one, since its plugins share files by links. Otherwise the folder
/// itself.
fs::path top_around(const fs::path& folder);

}  // namespace tenon::bundle
