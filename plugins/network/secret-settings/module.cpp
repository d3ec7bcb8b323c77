// `tenon secret set`, `list` and `remove`. None of them prints a value.
#include "common/addresses.hpp"
#include "common/secret_sources.hpp"
#include "common/user_settings.hpp"
#include "tenon/tenon.hpp"
#include "typed_value.hpp"

namespace tenon::secrets {
namespace {

struct Named {
  std::string name;
  static constexpr auto fields =
      tenon::fields(field("name", &Named::name, "As a variable's, such as GITHUB_TOKEN")
                        .positional()
                        .pattern("^[A-Za-z_][A-Za-z0-9_]*$"));
};

struct SetInput : Named {
  std::vector<std::string> host;
  std::optional<std::string> env;
  std::optional<std::string> command;
  std::optional<std::string> file;
  static constexpr auto fields = std::tuple_cat(
      Named::fields,
      tenon::fields(
          field("host", &SetInput::host, "One that may get it: HOST, HOST:PORT or *.DOMAIN").not_empty(),
          field("env", &SetInput::env, "Take it from this variable, and not from stdin").not_empty(),
          field("command", &SetInput::command, "Take it from what this command line prints").not_empty(),
          field("file", &SetInput::file, "Take it from this file, which only you can read")
              .not_empty()
              .path()));
};

struct Row {
  std::string name;
  std::string source;
  std::vector<std::string> hosts;
  static constexpr auto fields =
      tenon::fields(field("name", &Row::name), field("source", &Row::source, "env, command or file"),
                    field("hosts", &Row::hosts));
};

Row row_of(const std::string& name, const Source& source) {
  return {name, source.env ? "env" : source.command ? "command" : "file", source.hosts};
}

/// Among the settings, which no sandbox and no worker sees.
std::filesystem::path own_file(const std::string& name, const Call& call) {
  return call.instance().host_folder("settings") / "secrets" / name;
}

/// Without `source`, the secret is taken out. A value that Tenon kept for it goes once nothing names it.
Result<> store(const std::string& name, const std::optional<Source>& source, UserSettings settings,
               const Call& call) {
  using namespace json_editing;
  const std::size_t top = next_token(settings.text, 0);
  const Json& all = member(settings.values, "secrets");
  if (settings.values.contains("secrets") && !all.is_object()) erase_member(settings.text, top, "secrets");
  if (!all.is_object()) insert_member(settings.text, top, "secrets", Json::object(), 1);
  const auto members = members_at(settings.text, top);
  const std::size_t brace = std::ranges::find(members, "secrets", &Member::name)->value;
  if (all.contains(name)) erase_member(settings.text, brace, name);
  if (source) insert_member(settings.text, brace, name, encode(*source), 2);
  if (!source && all.size() == 1) erase_member(settings.text, top, "secrets");
  TENON_CHECK(settings.save());
  if (const std::string own = own_file(name, call); !source || source->file != own) ::unlink(own.c_str());
  return {};
}

Result<Row> set_secret(const SetInput& input, Call& call) {
  Source source{input.env, input.command, input.file};
  for (const std::string& host : input.host)
    TENON_CHECK(check_host_entry(source.hosts.emplace_back(lower_case(host))));
  if (source.count() > 1)
    return fail(Code::validation, "a secret has one source", "Give one of --env, --command and --file.");
  if (has(std::array{"PATH", "HOME", "SHELL", "TMPDIR", "BASH_ENV"}, input.name) ||
      input.name.starts_with("LD_") || lower_case(input.name).ends_with("_proxy")) {
    return fail(Code::validation, concat("a sandbox needs the variable ", input.name, " for itself"),
                "Give the secret another name, such as API_KEY.");
  }
  if (input.file && ::access(input.file->c_str(), R_OK) != 0) return fail(system_error("read", *input.file));
  TENON_TRY(settings, UserSettings::read(call.instance()));
  if (source.count() == 0) {
    TENON_TRY(value, read_value(input.name, call).and_then(checked_value));
    source.file = own_file(input.name, call);
    TENON_CHECK(replace_file(*source.file, value, {.mode = 0600}));
  }
  TENON_CHECK(store(input.name, source, std::move(settings), call));
  return row_of(input.name, source);
}

Result<std::vector<Row>> list_secrets(const Nothing& /*input*/, Call& call) {
  std::vector<Row> rows;
  // A running host has read the settings once, and these verbs change the user's file.
  TENON_TRY(own, UserSettings::read(call.instance()));
  Json all = member(own.values, "secrets");
  for (const auto& [name, written] : call.instance().setting("secrets").items()) {
    if (!call.instance().source_of(concat("secrets.", name, ".hosts")).origin.starts_with(own.file.native()))
      all[name] = written;
  }
  for (const auto& [name, written] : all.items()) {
    TENON_TRY(source, decode<Source>(written));
    rows.push_back(row_of(name, source));
  }
  return rows;
}

Result<> remove_secret(const Named& input, Call& call) {
  TENON_TRY(settings, UserSettings::read(call.instance()));
  if (member(settings.values, "secrets").contains(input.name))
    return store(input.name, std::nullopt, std::move(settings), call);
  return fail(Code::not_found, concat(settings.file.native(), " has no secret named '", input.name, "'"),
              "`tenon config show` says which file sets each one.");
}

}  // namespace
}  // namespace tenon::secrets

TENON_MODULE(module) {
  using namespace tenon::secrets;
  module.verb("secret set", "Keep a key that agents and modules can use, but not read", set_secret)
      .needs_approval()
      .render([](const Row& it) {
        return tenon::concat(it.name, " is set, for ", tenon::join(it.hosts, ", "), ".\n");
      });
  module.verb("secret list", "List the secrets and their hosts", list_secrets).read_only();
  module.verb("secret remove", "Remove a secret", remove_secret).needs_approval();
}
