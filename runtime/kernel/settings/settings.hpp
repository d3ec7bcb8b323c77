// One host's settings: the host's own keys, and each module's.
#pragma once

#include "common/known_secrets.hpp"
#include "kernel/catalog/catalog.hpp"
#include "kernel/settings/shape.hpp"

namespace tenon::runtime {

/// The settings that one reader gets, shaped like a settings file.
struct SettingsView {
  Json values = Json(Json::value_t::object);
  std::map<std::string, Source> sources;
};

class Settings {
 public:
  static Result<Settings> read(const Places& places, const std::optional<std::filesystem::path>& named);

  Settings() = default;
  Settings(Settings&&) = default;  // Sources point into layers_, which a move keeps in place.
  Settings& operator=(Settings&&) = default;

  /// Checks what the files say to the modules that are on, and looks for keys that nobody reads.
  Result<> check(const Catalog& catalog);

  /// Whether the settings would still be valid with `layer` trusted.
  Result<> check_as_trusted(const Layer& layer, const Catalog& catalog) const;

  /// Whether a file gives a value to the module at the dotted path.
  bool configures(const Module& module, std::string_view path) const;

  /// Adds the values of the module's settings that its schema marks as secret.
  void find_secrets(const Module& module, KnownSecrets& secrets) const;

  const SettingsView& own() const { return own_; }
  /// The paths that its manifest declares. A module booted under another name reads that name's key in
  /// place of its own.
  Result<SettingsView> of(const Module& module) const;
  /// The host's and all enabled modules', under the keys that the files use.
  SettingsView all(const Catalog& catalog) const;

  /// It parses the schemas of every module, on or off.
  static SettingsShape shape(const Catalog& catalog);

  const std::vector<Layer>& layers() const { return layers_; }
  std::vector<std::string> warnings() const;

 private:
  static Result<Settings> from(std::vector<Layer> layers);
  Result<> add_module(SettingsView& view, const Module& module, bool as_in_files, Remarks& remarks) const;
  bool mention(std::string_view path) const;

  std::vector<Layer> layers_;
  SettingsView own_;
  std::vector<std::string> own_paths_;
  Remarks remarks_;
};

}  // namespace tenon::runtime
