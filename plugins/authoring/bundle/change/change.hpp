// The step from one set of bundles to another, and its report.
#pragma once

#include "change/lock_file.hpp"
#include "change/permissions.hpp"
#include "store/transaction.hpp"

namespace tenon::bundle {

enum class Action : std::uint8_t { installed, upgraded, downgraded, replaced, removed, unchanged };
constexpr auto names_of(Action /*any*/) {
  return std::array{"installed", "upgraded", "downgraded", "replaced", "removed", "unchanged"};
}

struct BundleReport {
  std::string name;
  std::string version;
  Action action = Action::installed;
  std::optional<std::string> previous_version;
  std::string sha256;
  std::optional<std::string> signer;
  bool trusted = false;
  std::vector<ModuleReport> modules;
  static constexpr auto fields = tenon::fields(
      field("name", &BundleReport::name), field("version", &BundleReport::version),
      field("action", &BundleReport::action), field("previousVersion", &BundleReport::previous_version),
      field("sha256", &BundleReport::sha256), field("signer", &BundleReport::signer),
      field("trusted", &BundleReport::trusted), field("modules", &BundleReport::modules));
};

struct Change {
  std::uint64_t generation = 0;
  bool dry_run = false;
  std::vector<BundleReport> bundles;
  std::vector<std::string> warnings;
  Scope scope = Scope::user;
  std::optional<std::string> lock_file;
  static constexpr auto fields =
      tenon::fields(field("generation", &Change::generation), field("dryRun", &Change::dry_run),
                    field("bundles", &Change::bundles), field("warnings", &Change::warnings),
                    field("scope", &Change::scope, "Whose set it is"),
                    field("lockFile", &Change::lock_file, "The lock file, if the change is recorded in it"));
};

/// Checks the step and describes it. A bundle that stays as it is appears only if it is among `asked`.
Result<Change> plan_change(const Call& call, const Store& store, const Generation& before,
                           const Bundles& after, const Bundles& asked = {});

struct Step {
  Bundles after;
  Bundles asked;
  bool dry_run = false;
  /// The project's lock file, where it is to record the step.
  std::optional<LockFile> lock;
  /// It may refuse the change, once that is planned.
  std::function<Result<>(const Change&)> confirm{};
  /// See add_server_changes().
  bool tries_servers = false;
};

/// Plans it, and commits it unless it changes nothing.
Result<Change> make_change(Call& call, Transaction& transaction, const Generation& before, Step step);

/// Writes the project's lock file once the set has changed. If that fails, the set goes back to `before`.
Result<> record_change(Transaction& transaction, const Generation& before, const LockFile& lock,
                       Change& change);

std::string change_text(const Change& change);
std::string warnings_text(const std::vector<std::string>& warnings);

}  // namespace tenon::bundle
