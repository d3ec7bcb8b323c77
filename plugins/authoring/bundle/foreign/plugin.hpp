// Another agent's plugin, as it is read into a module. Nothing of it runs.
#pragma once

#include "format/document.hpp"

namespace tenon::bundle {

/// The parts that the formats have in common. A path is from the plugin's folder. Whatever cannot be used is
/// named in `left_out`, and stops nothing else.
class Plugin {
 public:
  /// Links are followed only within `top`, which is the folder or the repository around it.
  Plugin(fs::path folder, fs::path top) : folder_(std::move(folder)), top_(std::move(top)) {}

  const fs::path& folder() const { return folder_; }
  bool holds(const fs::path& path) const;
  /// Null where the file is absent.
  Result<Json> json(const fs::path& path) const;
  Result<std::string> text(const fs::path& path) const;

  /// Takes `name`, `version` and `description`.
  void describe(const Json& manifest);
  /// A skill's folder, or one that holds such.
  void add_skills(const fs::path& path, int depth = 3);
  /// A file, or a folder of them: Markdown, or Gemini's TOML.
  void add_commands(const fs::path& path);
  void add_agents(const fs::path& path);
  /// A file's path, what such a file holds, or a list of either. `options` describe ${user_config.NAME}.
  void add_servers(const Json& given, const Json& options = {});
  /// Likewise. Gemini's times are in milliseconds.
  void add_hooks(const Json& given, double seconds_a_unit = 1);
  void add_instructions(const fs::path& path);
  void leave_out(std::string what);
  bool is_empty() const { return contributions_.empty(); }

  /// Its module.json, where `format` says what it was.
  Json manifest(std::string_view format, const std::string& module_name) const;
  /// The files that its bundle holds, by their paths.
  std::map<std::string, fs::path> files(std::uint64_t most_bytes);

  std::string name;

 private:
  void add(const char* kind, const std::string& part_name, Json descriptor);
  void add_server(const std::string& server, const Json& given, const Json& options);
  void add_hook(std::string_view event, std::string_view matcher, const Json& hook, double seconds_a_unit);
  /// Each document that `given` names or is.
  std::vector<Json> documents_in(const Json& given);
  std::vector<fs::path> files_at(const fs::path& path) const;
  bool collect(const fs::path& path, std::map<std::string, fs::path>& files, std::uint64_t& room,
               int links = 0);

  fs::path folder_;
  fs::path top_;
  std::string version_;
  std::string description_;
  Json contributions_ = Json::array();
  std::vector<std::string> left_out_;
  std::vector<fs::path> read_;
};

struct ReadPlugin {
  Plugin plugin;
  std::string_view format;
};

/// `entry` is what a marketplace says of it, or null. It gives nothing for a module of Tenon's own.
Result<std::optional<ReadPlugin>> read_plugin(const fs::path& folder, const fs::path& top, const Json& entry);

}  // namespace tenon::bundle
