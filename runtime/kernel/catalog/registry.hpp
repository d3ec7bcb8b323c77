// Every module's contributions, by kind and name.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <functional>
#include <optional>
#include <shared_mutex>
#include <span>

#include "kernel/catalog/module.hpp"

namespace tenon::runtime {

struct Route;

struct Entry {
  const Contribution* contribution;
  Module* module;
  /// As callers write it. It differs from the contribution's where a module boots under another name.
  std::string_view name;
  std::uint32_t number;  ///< Counts up as entries are added.
  std::uint32_t place;   ///< Among its manifest's contributions.
  /// The whole descriptor, for one added at boot.
  const Json* added = nullptr;
  /// The dispatcher's, made on the first call. Its hooks may be outdated.
  mutable const Route* route = nullptr;

  bool is_current() const { return number >= module->first_entry; }
  /// A stand-in has taken its place.
  bool is_displaced() const {
    return module->displaced && (kind() == "verb" || kind() == "tool") && !contribution->local;
  }
  std::string_view kind() const { return contribution->kind; }
  /// What a shipped module adds at boot, such as a server's tools, is the user's own.
  bool is_built_in() const { return module->is_host() || (module->is_shipped() && added == nullptr); }
};

/// Whether the caller's audience and lane let it use the contribution.
bool may_use(const Caller& caller, const Contribution& contribution);

/// Whom a listing is for.
struct Viewer {
  Viewer(Caller who = {}, Json offered = {}) : caller(std::move(who)), offer(std::move(offered)) {}

  bool is_offered(const Entry& entry) const { return is_offered(entry, entry.kind()); }
  /// If it were of that kind.
  bool is_offered(const Entry& entry, std::string_view kind) const;

  Caller caller;
  Json offer;  ///< Null, or a host::Offer.
};

/// A contribution's name within `module`: NAME_x, NAME x and NAME.x follow the module's name.
std::string public_name(const Module& module, std::string_view kind, std::string_view name);

/// Safe to use from any thread. Entries last as long as it does.
class Registry {
 public:
  /// Gives the descriptor of the host's own contribution number `place`.
  using DescribeOwn = std::function<Json(std::size_t place)>;

  explicit Registry(DescribeOwn describe_own) : describe_own_(std::move(describe_own)) {}

  /// Call it once, before anything else. A tool, verb or service has one owner. Of two modules that claim
  /// one, the host or a shipped module keeps it, else the first in boot order. The other fails.
  void enter_all(std::span<Module* const> boot_order);

  /// Adds what a dynamic module declared at boot or later: all of it, or nothing.
  Result<> add(Module& module, Json descriptors);

  /// Puts a new revision's contributions, and those that it declared at boot, in place of all the module's.
  /// `fresh` is taken only if that works.
  Result<> replace(Module& module, std::unique_ptr<Revision>& fresh, const Json& descriptors);

  /// Takes some modules' contributions out and enters others', in one step.
  void exchange(std::span<Module* const> leaving, std::span<Module* const> coming);
  /// It rises with each replace() and exchange(), and each add() after a boot.
  std::uint64_t revision() const { return revision_; }

  /// The one to call, else one of a module that is ruled out, else null. `module` may be empty.
  const Entry* find(std::string_view kind, std::string_view name, std::string_view module = {}) const;

  /// Those of one kind in boot order, whatever their module's state.
  std::vector<const Entry*> all(std::string_view kind) const;
  /// Only those that work, and that the viewer is offered and may use.
  std::vector<const Entry*> usable(std::string_view kind, const Viewer& viewer) const;
  std::vector<const Entry*> of_module(const Module& module) const;

  /// The whole descriptor, with its public names and "module".
  Result<Json> descriptor(const Entry& entry) const;

 private:
  using Key = std::pair<std::string_view, std::string_view>;
  /// Hashes and compares entries by their keys.
  struct ByKey {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    static Key key(const Key& given) { return given; }
    static Key key(const Entry* entry) { return {entry->kind(), entry->name}; }
    std::size_t operator()(const auto& it) const {
      return fingerprint(key(it).second) + key(it).first.front();
    }
    bool operator()(const auto& a, const auto& b) const { return key(a) == key(b); }
  };

  void enter(Module& module);
  void withdraw(Module& module);
  Entry& append(Module& module, const Contribution& contribution, std::size_t place = 0);
  Result<> check_added(const Module& module, const Manifest& manifest, const Json& descriptors) const;
  void append_added(Module& module, Json descriptors);
  Result<> check_first_words(std::string_view kind, std::string_view name, const Module& claimant) const;
  Result<> check_free(std::string_view kind, std::string_view name, const Module& claimant) const;
  void claim(const Entry& entry);

  DescribeOwn describe_own_;
  mutable std::shared_mutex mutex_;
  std::atomic<std::uint64_t> revision_ = 0;
  std::deque<Entry> entries_;
  boost::unordered_flat_set<const Entry*, ByKey, ByKey> owners_;
  std::deque<std::string> texts_;
  std::deque<Json> added_descriptors_;
  std::deque<Contribution> added_contributions_;
};

}  // namespace tenon::runtime
