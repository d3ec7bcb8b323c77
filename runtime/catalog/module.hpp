// A module's place in one host.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "catalog/index.hpp"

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

class Module {
 public:
  std::string_view name;  ///< The manifest's, unless settings boot it under another.
  const Installed* installed = nullptr;
  bool shipped = false;
  std::size_t rank = 0;     ///< Its place in boot order.
  std::vector<Need> needs;  ///< The modules that boot before it, and whose services it may call.
  /// Set while it boots, and kept until the host is gone.
  std::atomic<Running*> running = nullptr;

  const Manifest& manifest() const { return installed->manifest; }
  /// The host's own verbs and services form a module without a folder.
  bool is_host() const { return installed->parent.empty(); }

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

 private:
  std::atomic<State> state_ = State::ready;
  mutable std::mutex mutex_;
  std::unique_ptr<Error> problem_;
  mutable std::unique_ptr<Result<Json>> document_;
};

}  // namespace tenon::runtime
