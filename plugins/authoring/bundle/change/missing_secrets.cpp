#include "change/missing_secrets.hpp"

#include "tenon/support/quoting.hpp"

namespace tenon::bundle {
namespace {

/// The hosts for each name.
std::map<std::string, std::set<std::string>> secrets_lacking(const Change& change, const Json& set) {
  std::map<std::string, std::set<std::string>> lacking;
  for (const BundleReport& bundle : change.bundles) {
    for (const ModuleReport& module : bundle.modules) {
      for (const ModulePermission& it : module.permissions) {
        const auto words = split(it.value, ' ');
        if (bundle.action != Action::removed && it.kind == "secrets" && !set.contains(words.front()))
          lacking[std::string(words.front())].emplace(words.back());
      }
    }
  }
  return lacking;
}

bool ask_for(const std::string& name, const std::set<std::string>& hosts, Call& call) {
  call.print_error(printable(concat("It needs the secret ", name, ", which only ", join(hosts, " and "),
                                    " will get. Enter nothing to set it later.\n")));
  return call
      .call({.kind = "verb",
             .name = "secret set",
             .input = {{"name", name}, {"host", hosts}},
             .on_event = [&](const Json& event, std::string_view bytes) { call.emit(event, bytes); },
             .read = [&](std::span<char> buffer) { return call.read(buffer); }})
      .has_value();
}

}  // namespace

void ask_for_missing_secrets(Change& change, Call& call) {
  const bool can_ask =
      !change.dry_run && call.info().caller.transport == "terminal" && ::isatty(STDIN_FILENO) == 1;
  for (const auto& [name, hosts] : secrets_lacking(change, call.instance().setting("secrets"))) {
    if (can_ask && ask_for(name, hosts, call)) continue;
    std::string command = "tenon secret set " + shell_word(name);
    for (const std::string& host : hosts) command += " --host " + shell_word(host);
    change.warnings.push_back(concat("the secret ", name, " is not set. Run `", command, "`."));
  }
}

}  // namespace tenon::bundle
