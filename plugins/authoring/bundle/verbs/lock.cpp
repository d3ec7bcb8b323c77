#include "change/acceptance.hpp"
#include "change/change.hpp"
#include "sources/opening.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct LockInput {
  std::optional<std::string> file;
  static constexpr auto fields = tenon::fields(
      field("file", &LockInput::file, "The lock file; by default tenon.lock in the project root")
          .positional()
          .path());

  fs::path path(const Instance& instance) const {
    return recorded_source(file.value_or(lock_file_name), instance.root());
  }
};

struct SyncInput : LockInput, Consent {
  static constexpr auto fields = std::tuple_cat(LockInput::fields, Consent::fields);
};

struct Locked {
  std::string file;
  std::vector<Pinned> bundles;
  std::vector<std::string> warnings;
  Scope scope = Scope::user;
  static constexpr auto fields = tenon::fields(
      field("file", &Locked::file), field("bundles", &Locked::bundles), field("warnings", &Locked::warnings),
      field("scope", &Locked::scope, "Whose set it holds"));
};

Result<Locked> lock(const LockInput& input, Call& call) {
  const auto file = input.path(call.instance());
  const Store set = sets_here(call.instance()).front();
  TENON_TRY(current, set.current());
  Locked locked{.file = file, .scope = set.scope()};
  for (const Installed& it : current.bundles) {
    locked.bundles.push_back(pin(set, it, file.parent_path(), call.instance().root()));
    warn_of_source(call, locked.bundles.back(), file.parent_path(), locked.warnings);
  }
  TENON_CHECK(LockFile{locked.bundles}.write(file));
  return locked;
}

std::string locked_text(const Locked& locked) {
  return concat("Locked ", locked.bundles.size(), locked.bundles.size() == 1 ? " bundle in " : " bundles in ",
                one_line(locked.file), '\n',
                locked.scope == Scope::project
                    ? "These are the project's own. `tenon bundle install --project` adds to them.\n"
                    : "",
                warnings_text(locked.warnings));
}

Result<Opened> open_pinned(Call& call, const Pinned& pinned, const fs::path& file, bool may_build) {
  TENON_TRY(opened, open_origin(call, pinned.origin(), file.parent_path(), may_build));
  const auto& reader = opened.reader;
  if (is_pinned(*reader, pinned)) return std::move(opened);
  const auto describe = [](std::string_view name, std::string_view version, std::string_view sha256,
                           const auto& signer) {
    return one_line(concat(name, ' ', version, " with the hash ", sha256, ", ", signer_text(signer, true)));
  };
  return fail(
      Code::conflict,
      concat(file.native(), " wants ", describe(pinned.name, pinned.version, pinned.sha256, pinned.signer),
             ", but ", reader->shown(), " is ",
             describe(reader->index().name, reader->index().version, reader->sha256(), reader->signer())),
      "Find out why it changed. To move to it, run `tenon bundle install --project` on it.");
}

Result<Change> sync_bundles(const SyncInput& input, Call& call) {
  const auto file = input.path(call.instance());
  TENON_TRY(wanted, LockFile::read(file));
  TENON_TRY(acceptance, Acceptance::from(call.instance(), input));
  TENON_TRY(transaction, Transaction::begin(call, Scope::project));
  TENON_TRY(before, transaction->current());
  TENON_TRY(users, Store(call.instance(), Scope::user).current());

  Step step{.dry_run = input.dry_run};
  for (const Pinned& pinned : wanted.bundles) {
    const Installed* old = bundle_named(before.bundles, pinned.name);
    // Only these two were accepted for this project. Another project's copy in the store was not.
    const auto is_ready = [&](const Installed* it) {
      return it != nullptr && pinned.is(*it) && transaction->check(*it);
    };
    if (is_ready(old)) {
      step.after.push_back(*old);
      continue;
    }
    const auto source = recorded_source(pinned.source, file.parent_path());
    if (const Installed* own = bundle_named(users.bundles, pinned.name); is_ready(own)) {
      step.after.emplace_back(*own).source = source;
    } else {
      TENON_TRY(opened, open_pinned(call, pinned, file, input.allow_unsigned));
      TENON_CHECK(acceptance.check_signer(*opened.reader));
      TENON_TRY(bundle, transaction->unpack(*opened.reader, opened.origin));
      TENON_CHECK(acceptance.check_shadowing(users.bundles, bundle));
      step.after.push_back(std::move(bundle));
    }
    if (old != nullptr) TENON_CHECK(acceptance.check_succession(*old, step.after.back()));
  }
  return make_change(call, *transaction, before, std::move(step));
}

}  // namespace

void add_lock(Module& module) {
  module.verb("bundle lock", "Write the project's bundles, or yours where it has none, to tenon.lock", lock)
      .idempotent()
      .render(locked_text);
  module.verb("bundle sync", "Give this project exactly the bundles in tenon.lock", sync_bundles)
      .idempotent()
      .render(change_text);
}

}  // namespace tenon::bundle
