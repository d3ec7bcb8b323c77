// A module's place in one host.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "kernel/catalog/index.hpp"
#include "kernel/catalog/module_folder.hpp"

namespace tenon::runtime {

enum class State : std::uint8_t {
  ready,  ///< Nothing is known against it, and no call has needed it yet.
  booted,
  disabled,  ///< Switched off.
  skipped,   ///< A module that it requires cannot boot.
  failed,
};
constexpr auto names_of(State /*any*/) {
  return std::array{"ready", "booted", "disabled", "skipped", "failed"};
}

class Module;
struct Running;

struct Need {
  Module* module;
  bool optional;
};

/// A module.json as it was read once. Each stays for as long as the host, since calls in flight point into
/// it.
struct Revision {
  Result<Json> document;
  /// The next four are empty in the first, whose summary is in the index.
  std::string parent;
  std::string subfolder;
  std::string record;
  Installed installed;
  std::unique_ptr<Revision> older;
};

class Module {
 public:
  std::string_view name;  ///< The manifest's, unless settings boot it under another.
  std::atomic<const Installed*> installed = nullptr;
  std::string built_from;  ///< The script or folder of the project's that it is a built copy of, if any.
  Provenance provenance = Provenance::named;
  Owner owner = Owner::user;
  /// It runs in a worker, and has only the permissions that it declares.
  bool confined = false;
  /// Its verbs act on another machine, in place of those of the modules that are `displaced`.
  bool stands_in = false;
  bool displaced = false;
  /// Entries with lower numbers are an earlier revision's. The registry's mutex guards it.
  std::uint32_t first_entry = 0;
  std::size_t rank = 0;     ///< Its place in boot order.
  std::vector<Need> needs;  ///< It may call their services. All but the lazy ones boot before it.
  /// Set while it boots, and kept until the host is gone.
  std::atomic<Running*> running = nullptr;

  const Manifest& manifest() const { return installed.load()->manifest; }
  std::filesystem::path folder() const { return installed.load()->folder(); }
  /// What the user has trusted, for a project's module.
  std::filesystem::path source() const {
    return built_from.empty() ? folder() : std::filesystem::path(built_from);
  }
  /// The host's own verbs and services form a module without a folder.
  bool is_host() const { return installed.load()->parent.empty(); }
  /// Not one that settings boot under another name.
  bool is_shipped() const { return provenance == Provenance::shipped && name == manifest().name; }

  State state() const { return state_.load(std::memory_order_acquire); }
  bool usable() const { return state() <= State::booted; }
  void mark_booted() { state_.store(State::booted, std::memory_order_release); }

  /// The first cause stays. Any thread may call it.
  void rule_out(State state, std::string reason, std::string hint);
  /// Skips it if a module that it requires is ruled out. Returns whether it is still usable.
  bool follow_needs();
  /// Why it is ruled out.
  const Error& problem() const { return *problem_; }
  /// The same, for a caller: it names the module.
  Error unavailable() const;

  /// The whole module.json, read on first use.
  const Result<Json>& document() const;
  /// Parts of it, which are quicker to get.
  Result<Json> settings_schemas() const;
  Result<Json> descriptor(std::size_t place) const;
  /// What its module.json says now. It may outlast this module.
  Result<std::unique_ptr<Revision>> read_again() const;
  void revise(std::unique_ptr<Revision> fresh);

 private:
  std::atomic<State> state_ = State::ready;
  mutable std::mutex mutex_;
  std::unique_ptr<Error> problem_;
  mutable std::unique_ptr<Revision> revision_;
};

}  // namespace tenon::runtime
