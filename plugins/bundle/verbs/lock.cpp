// tenon.lock comes with a repository. It says which bundles, and never whom to trust.

#include "change/acceptance.hpp"
#include "change/change.hpp"
#include "change/source.hpp"
#include "tenon/support/paths.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct Pinned {
  std::string name;
  std::string version;
  std::string sha256;
  std::optional<std::string> signer;
  std::string source;
  static constexpr auto fields = tenon::fields(
      field("name", &Pinned::name), field("version", &Pinned::version), field("sha256", &Pinned::sha256),
      field("signer", &Pinned::signer), field("source", &Pinned::source));

  bool is(const Installed& bundle) const {
    return bundle.name == name && bundle.version == version && bundle.sha256 == sha256 &&
           bundle.signer() == signer;
  }
};

struct LockFile {
  static constexpr std::uint32_t format = 1;
  std::vector<Pinned> bundles;
  static constexpr auto fields = tenon::fields(field("bundles", &LockFile::bundles));
};

struct LockInput {
  std::optional<std::string> file;
  static constexpr auto fields = tenon::fields(
      field("file", &LockInput::file, "The lock file; by default tenon.lock in the project root")
          .positional()
          .path());

  fs::path path(const Instance& instance) const {
    return recorded_source(file.value_or("tenon.lock"), instance.root());
  }
};

struct SyncInput : LockInput, Consent {
  static constexpr auto fields = std::tuple_cat(LockInput::fields, Consent::fields);
};

struct Locked {
  std::string file;
  std::vector<Pinned> bundles;
  std::vector<std::string> warnings;
  static constexpr auto fields = tenon::fields(
      field("file", &Locked::file), field("bundles", &Locked::bundles), field("warnings", &Locked::warnings));
};

bool is_pinned(const Reader& reader, const Pinned& pinned) {
  return pinned.is({reader.index().name, reader.index().version, reader.sha256(), reader.signature()});
}

/// Why a teammate may not get the bundle from its source, or nothing.
std::string_view doubt_about(const Call& call, const Pinned& pinned, const fs::path& base) {
  if (is_url(pinned.source))
    return contains(pinned.source, "?") ? "has a query, which may hold a secret" : "";
  const auto reader = open_source(call, pinned.source, base);
  if (!reader || !is_pinned(**reader, pinned)) return "no longer holds it";
  return pinned.source.starts_with('/') ? "is outside the project" : "";
}

Result<Locked> lock(const LockInput& input, Call& call) {
  const auto file = input.path(call.instance());
  const auto base = file.parent_path();
  TENON_TRY(current, Store(call.instance()).current());
  Locked locked{file};
  for (const Installed& it : current.bundles) {
    Pinned pinned{it.name, it.version, it.sha256, it.signer(), it.source};
    if (lies_in_any(it.source, {base, call.instance().root()}))
      pinned.source = fs::path(it.source).lexically_relative(base);
    if (const auto doubt = doubt_about(call, pinned, base); !doubt.empty()) {
      locked.warnings.push_back(
          concat("the source of '", it.name, "' ", doubt,
                 ". Install it from a plain URL or a file in the project, and lock again."));
    }
    locked.bundles.push_back(std::move(pinned));
  }
  // A link of that name came with the repository, so it is replaced and not followed.
  const Descriptor folder(::open(base.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!folder) return fail(system_error("write", file.native()));
  TENON_CHECK(
      replace_file_at(folder.get(), file.filename(), document_text(LockFile{locked.bundles}), file.native()));
  return locked;
}

std::string locked_text(const Locked& locked) {
  return concat("Locked ", locked.bundles.size(), locked.bundles.size() == 1 ? " bundle in " : " bundles in ",
                one_line(locked.file), '\n', warnings_text(locked.warnings));
}

Result<std::unique_ptr<Reader>> open_pinned(const Call& call, const Pinned& pinned, const fs::path& file) {
  TENON_TRY(reader, open_source(call, pinned.source, file.parent_path()));
  if (is_pinned(*reader, pinned)) return std::move(reader);
  const auto describe = [](std::string_view name, std::string_view version, std::string_view sha256,
                           const auto& signer) {
    return one_line(concat(name, ' ', version, " with the hash ", sha256, ", ", signer_text(signer, true)));
  };
  return fail(
      Code::conflict,
      concat(file.native(), " wants ", describe(pinned.name, pinned.version, pinned.sha256, pinned.signer),
             ", but ", reader->shown(), " is ",
             describe(reader->index().name, reader->index().version, reader->sha256(), reader->signer())),
      "Find out why it changed. To move to it, install it and run `tenon bundle lock`.");
}

Result<Change> sync_bundles(const SyncInput& input, Call& call) {
  const auto file = input.path(call.instance());
  const char* hint = "Write it with `tenon bundle lock`, where the bundles are installed.";
  auto wanted = read_document<LockFile>(file, hint);
  if (!wanted && wanted.error().code == Code::not_found) wanted.error().hint = hint;
  TENON_CHECK(wanted);
  TENON_TRY(acceptance, Acceptance::from(call.instance(), input));
  TENON_TRY(transaction, Transaction::begin(call));
  TENON_TRY(before, transaction->current());

  Bundles after;
  for (const Pinned& pinned : wanted->bundles) {
    if (bundle_named(after, pinned.name) != nullptr)
      return fail(Code::validation, concat(file.native(), " lists '", pinned.name, "' twice"), hint);
    const Installed* old = bundle_named(before.bundles, pinned.name);
    if (old != nullptr && pinned.is(*old) && transaction->check(*old)) {
      after.push_back(*old);
      continue;
    }
    TENON_TRY(reader, open_pinned(call, pinned, file));
    TENON_CHECK(acceptance.check_signer(*reader));
    TENON_TRY(bundle, transaction->unpack(*reader, recorded_source(pinned.source, file.parent_path())));
    if (old != nullptr) TENON_CHECK(acceptance.check_succession(*old, bundle));
    after.push_back(std::move(bundle));
  }
  return make_change(call, *transaction, before, std::move(after), {}, input.dry_run);
}

}  // namespace

void add_lock(Module& module) {
  module.verb("bundle lock", "Write the installed set of bundles to tenon.lock", lock)
      .idempotent()
      .render(locked_text);
  module.verb("bundle sync", "Install exactly the bundles in tenon.lock, and remove the rest", sync_bundles)
      .idempotent()
      .render(change_text);
}

}  // namespace tenon::bundle
