// `tenon mcp config`: Tenon's entry for a client's settings.
#include "common/environment.hpp"
#include "common/given_flags.hpp"
#include "config/client_file.hpp"
#include "config/clients.hpp"
#include "config/variables.hpp"
#include "contributions.hpp"
#include "offer.hpp"
#include "protocol/rights.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/support/paths.hpp"
#include "tenon/support/process.hpp"

namespace tenon::mcp {
namespace {

struct ConfigInput {
  Client client{};
  std::vector<std::string> modules;
  std::optional<std::string> profile;
  Approvals approvals = Approvals::client;
  bool all = false;
  bool write = false;
  static constexpr auto fields = tenon::fields(
      field("client", &ConfigInput::client, "Whose settings").positional(),
      field("modules", &ConfigInput::modules, "For `mcp serve`").defaulted(),
      field("profile", &ConfigInput::profile, "For `mcp serve`"),
      field("approvals", &ConfigInput::approvals, "With `ask`, Tenon asks again after the client has")
          .defaulted(),
      field("all", &ConfigInput::all,
            "Serves Tenon's tools for files, git and the shell too, and not only your own"),
      field("write", &ConfigInput::write, "Adds it to the client's file, and keeps all else there"));
};

struct Snippet {
  std::string file;
  std::string text;
  std::string next;
  static constexpr auto fields =
      tenon::fields(field("file", &Snippet::file, "Where it goes"), field("text", &Snippet::text),
                    field("next", &Snippet::next, "What the client will ask for"));
};

/// A client hides why its server did not start, so a wrong name must show now.
Result<Json> modules_seen_by(const std::string& program, std::vector<std::string> words) {
  words.insert(words.begin(), program);
  words.insert(words.end(), {"--json", "module", "list"});
  TENON_TRY(finished, run_process({.arguments = std::move(words), .environment = current_environment()}));
  TENON_TRY(listed, parse_json(finished.out, "the list of modules"));
  if (finished.status != 0) return fail(error_from_json(member(listed, "error")));
  return std::move(listed);
}

Result<std::vector<std::string>> server_words(const ConfigInput& input, const std::string& program,
                                              Call& call) {
  TENON_TRY(words, given_flags(call.instance()));
  if (input.profile && !has(words, "--profile")) words.insert(words.begin(), {"--profile", *input.profile});
  const bool has_profile = has(words, "--profile");
  // Clients start a server in a folder of their choice.
  words.insert(words.end(), {"-C", call.instance().root()});
  if (has_profile || !input.modules.empty()) {
    TENON_TRY(installed, modules_seen_by(program, words));
    if (!input.modules.empty()) TENON_CHECK(offer_of(input.modules, installed));
  }
  words.insert(words.end(), {"mcp", "serve"});
  if (input.approvals == Approvals::client) words.insert(words.end(), {"--approvals", "client"});
  if (!input.all && input.modules.empty() && !has_profile) words.emplace_back("--own");
  if (call.info().caller.assume_yes) words.emplace_back("--yes");
  if (!input.modules.empty()) words.insert(words.end(), {"--modules", join(input.modules, ",")});
  return std::move(words);
}

Result<Json> entry_for(const ConfigInput& input, Call& call) {
  // Tenon's own timeouts end a call, and an approval may wait for a person.
  constexpr int most_seconds = 3600;
  // Clients often lack the user's PATH.
  const std::string program = call.instance().host_folder("prefix") / "bin/tenon";
  TENON_TRY(words, server_words(input, program, call));
  if (input.client == Client::opencode) {
    words.insert(words.begin(), program);
    return Json{{"type", "local"}, {"command", words}};
  }
  Json entry{{"command", program}, {"args", words}};
  if (input.client == Client::vscode) entry["type"] = "stdio";
  if (input.client == Client::codex)
    entry.update({{"env_vars", needed_variables(call.instance())}, {"tool_timeout_sec", most_seconds}});
  return entry;
}

Result<> add_to_file(const Dialect& dialect, const std::string& file, const Json& entry, const Call& call) {
  const auto root = call.instance().root();
  std::error_code fault;
  const auto path = std::filesystem::weakly_canonical(root / with_home(file), fault);
  if (fault) return fail(system_error("read", file, fault.value()));
  if (!file.starts_with('~') && !lies_in(path.native(), root.native())) {
    return fail(Code::forbidden, concat(file, " is a link to a file outside the project"),
                "Leave out --write, and add the entry yourself.");
  }
  TENON_TRY(before, std::filesystem::exists(path, fault) ? read_file(path) : std::string());
  TENON_TRY(after, with_tenon(before, file, dialect.key, entry));
  return after == before ? Result<>() : replace_file(path, after);
}

Result<Snippet> configure(const ConfigInput& input, Call& call) {
  const Dialect& dialect = dialects.at(static_cast<std::size_t>(input.client));
  std::string file = dialect.file;
  std::error_code absent;
  if (input.client == Client::opencode &&
      std::filesystem::exists(call.instance().root() / (file + 'c'), absent))
    file += 'c';
  TENON_TRY(entry, entry_for(input, call));
  TENON_TRY(text, with_tenon("", file, dialect.key, entry));
  if (input.write) TENON_CHECK(add_to_file(dialect, file, entry, call));
  if (call.wants_text() && !input.write)
    call.print_error(concat("Add this to ", file, ", or pass --write. ", dialect.next, '\n'));
  if (call.wants_text())
    call.attach(input.write ? concat(file, " now starts Tenon for ", call.instance().root().native(), ". ",
                                     dialect.next, '\n')
                            : text);
  return Snippet{std::move(file), std::move(text), dialect.next};
}

}  // namespace

void add_config_verb(Module& module) {
  const auto protect = [&](const char* file) {
    const workspace::PathRule rule{
        .path = concat("./", file),
        .hint = "An editor runs what this names, outside the sandbox. Ask the user to change it."};
    module.data(std::string(workspace::path_rule_kind), file, encode(rule));
  };
  for (const Dialect& dialect : dialects) {
    if (*dialect.file != '~') protect(dialect.file);
  }
  std::ranges::for_each(other_client_files, protect);
  module.verb("mcp config", "Print or write the settings that add Tenon to an MCP client", configure)
      .set("priority", 60);
}

}  // namespace tenon::mcp
