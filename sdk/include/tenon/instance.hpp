// A booted module: its name, folders, settings and state.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "tenon/link.hpp"

namespace tenon {

namespace detail {
/// Its address stands for the type, within one library.
template <class T>
inline constexpr char type_key = 0;
}  // namespace detail

/// Where a setting's value came from.
struct SettingSource {
  std::string origin = "default";  ///< "FILE:LINE", or "default".
  bool trusted = true;
};

/// As a Link it makes the module's own calls, outside any other. In a handler, use the Call instead.
class Instance : public Link {
 public:
  Instance(const tenon_host* host, std::string_view setup) : Link(host, 0), setup_text_(setup) {}
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  TENON_INLINE ~Instance();

  /// The manifest's name, unless settings boot the module under another.
  std::string_view name() const { return text_of(setup(), "name"); }
  /// The project root, canonical.
  TENON_INLINE std::filesystem::path root() const;
  /// The folder that the user started in, at or below the root.
  TENON_INLINE std::filesystem::path start_folder() const;
  /// The folder of module.json.
  TENON_INLINE std::filesystem::path folder() const;
  /// Tenon's own folders: "settings", "state", "cache", "data" or "prefix" (where it is installed).
  TENON_INLINE std::filesystem::path host_folder(std::string_view which) const;
  /// For what must last, and for what can be made again. Create them before use.
  TENON_INLINE std::filesystem::path state_folder() const;
  TENON_INLINE std::filesystem::path cache_folder() const;
  /// The settings files that were read, weakest first.
  TENON_INLINE std::vector<std::string> settings_files() const;
  /// The folders whose subfolders hold modules.
  TENON_INLINE std::vector<std::string> module_folders() const;

  /// The value at a dotted path, at or below one that the manifest declares; null if unset. It has
  /// passed the manifest's schema and holds that schema's defaults.
  TENON_INLINE const Json& setting(std::string_view path) const;

  /// The same, decoded. An unset one is T{}.
  template <class T>
  Result<T> settings(std::string_view path) const {
    const Json& value = setting(path);
    if (value.is_null()) return T{};
    auto decoded = decode<T>(value);
    if (!decoded) decoded.error().message = concat("setting ", path, ": ", decoded.error().message);
    return decoded;
  }

  /// For a string, number or list, or for a list's item: "permissions.shell.deny.0".
  TENON_INLINE SettingSource source_of(std::string_view path) const;

  /// Adds state, one value a type. Only init functions may. It is destroyed at shutdown, newest first.
  template <class T, class... Arguments>
  T& emplace(Arguments&&... arguments) {
    auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    states_.emplace_back(&detail::type_key<T>, made);
    return *made;
  }

  template <class T>
  T& state() const {
    for (const auto& [key, value] : states_) {
      if (key == &detail::type_key<T>) return *static_cast<T*>(value.get());
    }
    throw std::logic_error("this module has no state of that type: add it with module.state<T>()");
  }

 private:
  /// Parsed on first use: that is most of the time that a plain module would take to boot.
  TENON_INLINE const Json& setup() const;

  std::string setup_text_;
  mutable std::mutex parsing_;
  mutable Json setup_;
  std::vector<std::pair<const void*, std::shared_ptr<void>>> states_;
};

}  // namespace tenon

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/instance.ipp"
#endif
