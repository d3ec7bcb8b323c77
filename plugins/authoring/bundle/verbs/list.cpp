#include "change/lock_file.hpp"
#include "store/keyring.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct Listed {
  std::string name;
  std::string version;
  std::vector<InstalledModule> modules;
  std::string sha256;
  std::optional<std::string> signer;
  bool trusted = false;
  std::string source;
  Scope scope = Scope::user;
  std::optional<std::string> commit;
  static constexpr auto fields = tenon::fields(
      field("name", &Listed::name), field("version", &Listed::version), field("modules", &Listed::modules),
      field("sha256", &Listed::sha256), field("signer", &Listed::signer), field("trusted", &Listed::trusted),
      field("source", &Listed::source), field("scope", &Listed::scope, "Whose set it is in"),
      field("commit", &Listed::commit));
};

void note_what_is_lacking(const std::vector<Listed>& all, Call& call) {
  std::vector<std::string> lacking;
  for (const Pinned& pinned : LockFile::of_project(call.instance()).value_or(LockFile{}).bundles) {
    const auto used = std::ranges::find(all, pinned.name, &Listed::name);
    if (used == all.end() || used->sha256 != pinned.sha256)
      lacking.push_back(one_line(concat(pinned.name, ' ', pinned.version)));
  }
  if (lacking.empty() || !call.wants_text()) return;
  call.print_error(concat("This project lacks what tenon.lock lists: ", join(lacking, ", "),
                          ". Run `tenon bundle sync`.\n"));
}

Result<std::vector<Listed>> list_bundles(const Nothing& /*input*/, Call& call) {
  TENON_TRY(keyring, Keyring::read(call.instance()));
  std::vector<Listed> all;
  for (const Store& set : sets_here(call.instance())) {
    TENON_TRY(current, set.current());
    for (const Installed& it : current.bundles) {
      all.push_back({it.name, it.version, it.modules, it.sha256, it.signer(), keyring.trusts(it.signer()),
                     it.source, set.scope(), it.commit});
    }
  }
  note_what_is_lacking(all, call);
  return all;
}

std::string listed_text(const std::vector<Listed>& all) {
  std::string text = all.empty() ? "No bundle is installed.\n" : "";
  for (const Listed& it : all) {
    std::vector<std::string> modules;
    modules.reserve(it.modules.size());
    for (const auto& module : it.modules) modules.push_back(concat(module.name, ' ', module.version));
    text += concat(it.name, ' ', it.version, it.scope == Scope::project ? " (this project): " : ": ",
                   signer_text(it.signer, it.trusted), "\n  modules: ", join(modules, ", "),
                   "\n  source:  ", one_line(it.source), it.commit ? " at " + *it.commit : "", '\n');
  }
  return text;
}

}  // namespace

void add_list(Module& module) {
  module.verb("bundle list", "List this project's bundles and yours", list_bundles)
      .read_only()
      .render(listed_text);
}

}  // namespace tenon::bundle
