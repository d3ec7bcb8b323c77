// `tenon mcp add` and `tenon mcp remove`.
#include "common/json_editing.hpp"
#include "named_paths.hpp"
#include "settings_text.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/paths.hpp"
#include "verbs.hpp"

namespace tenon::mcp {
namespace {

struct AddInput {
  std::string name;
  std::vector<std::string> command;
  std::optional<std::string> url;
  std::vector<std::string> env;
  std::vector<std::string> header;
  bool project = false;
  bool unconfined = false;
  static constexpr auto fields = tenon::fields(
      field("name", &AddInput::name, "What to call it").positional().pattern("^[A-Za-z0-9][A-Za-z0-9_-]*$"),
      field("command", &AddInput::command, "After --, a program and its arguments; or a URL")
          .positional()
          .defaulted(),
      field("url", &AddInput::url, "Its endpoint").pattern("^https?://"),
      field("env", &AddInput::env, "NAME=VALUE, for a program").short_flag('e').defaulted(),
      field("header", &AddInput::header, "'Name: value', for a URL").short_flag('H').defaulted(),
      field("project", &AddInput::project, "In the project's settings, and not in your own"),
      field("unconfined", &AddInput::unconfined, "The program runs with all your rights"));
};

struct RemoveInput {
  std::string name;
  static constexpr auto fields = tenon::fields(field("name", &RemoveInput::name, "The server").positional());
};

struct Changed {
  std::string name;
  std::string file;
  static constexpr auto fields = tenon::fields(field("name", &Changed::name), field("file", &Changed::file));
};

struct SettingsFile {
  std::string text;
  Json servers;
};

Result<SettingsFile> read_settings(const std::filesystem::path& file) {
  auto text = read_text(file);
  if (!text && text.error().code != Code::not_found) return fail(text.error());
  SettingsFile read{text.value_or("")};
  json_editing::add_missing_object(read.text);
  TENON_TRY(values, parse_json(read.text, file.native(), {.comments = true}));
  read.servers = values.is_object() ? values.value("mcpServers", Json::object()) : Json();
  if (!read.servers.is_object())
    return fail(Code::validation, concat(file.native(), ": mcpServers must be an object"),
                "Correct that file.");
  return read;
}

Result<> add_pairs(Json& entry, const char* key, const std::vector<std::string>& pairs, char parting) {
  for (const std::string_view pair : pairs) {
    const auto middle = pair.find(parting);
    if (middle == 0 || middle == std::string_view::npos)
      return fail(Code::validation, concat("'", pair, "' is not NAME", parting, "VALUE"),
                  "See `tenon mcp add --help`.");
    entry[key][std::string(trim(pair.substr(0, middle)))] =
        parting == ':' ? trim(pair.substr(middle + 1)) : pair.substr(middle + 1);
  }
  return {};
}

Result<Json> entry_of(AddInput input) {
  if (!input.url && input.command.size() == 1 && contains(input.command[0], "://"))
    input.url = std::exchange(input.command, {})[0];
  if (input.url && !input.url->starts_with("http://") && !input.url->starts_with("https://"))
    return fail(Code::validation, "a server's URL starts with http:// or https://", "Correct it.");
  if (input.url.has_value() != input.command.empty() || !(input.url ? input.env : input.header).empty()) {
    return fail(Code::validation, "a server has either a command, with --env, or a URL, with --header",
                "Write `tenon mcp add NAME -- PROGRAM ARGUMENTS...` or `tenon mcp add NAME URL`.");
  }
  Json entry = input.url ? Json{{"url", *input.url}}
                         : Json{{"command", input.command[0]},
                                {"args", std::vector(input.command.begin() + 1, input.command.end())}};
  TENON_CHECK(add_pairs(entry, "env", input.env, '='));
  TENON_CHECK(add_pairs(entry, "headers", input.header, ':'));
  return entry;
}

std::filesystem::path own_settings(const Call& call) {
  return call.instance().host_folder("settings") / "tenon.json";
}

Result<Changed> save(Call& call, const std::string& name, const std::filesystem::path& file,
                     const std::string& text) {
  const bool own = file == own_settings(call);
  // An entry may hold a key.
  TENON_CHECK(replace_file(
      file, text,
      {.mode = own && !std::filesystem::exists(file) ? std::optional<mode_t>(0600) : std::nullopt}));
  if (!own && file.parent_path() == call.instance().root())
    call.emit({{"type", "note"},
               {"message", "The project's settings have changed. Read them, and run `tenon trust`."}});
  return Changed{name, file};
}

Result<Changed> add_server(const AddInput& input, Call& call) {
  TENON_TRY(entry, entry_of(input));
  // Its relative paths must mean the same files in every project.
  const auto is_relative_path = [&](const std::string& word) {
    std::error_code absent;
    return !word.empty() && !word.starts_with('/') && exists(call.instance().start_folder() / word, absent);
  };
  if (!input.project && entry.contains("command") &&
      (std::ranges::any_of(std::span(input.command).subspan(1), is_relative_path) ||
       (contains(input.command[0], "/") && is_relative_path(input.command[0]))))
    entry["cwd"] = call.instance().start_folder().native();
  if (entry.contains("command") && !input.unconfined) {
    TENON_TRY(permissions, permissions_for(input.command, call.instance(), input.project));
    entry["permissions"] = std::move(permissions);
  }
  const auto file = input.project ? call.instance().root() / "tenon.json" : own_settings(call);
  TENON_TRY(settings, read_settings(file));
  if (settings.servers.contains(input.name) || call.instance().setting("mcpServers").contains(input.name)) {
    return fail(Code::conflict, concat("there already is an MCP server named '", input.name, "'"),
                concat("Choose another name, or run `tenon mcp remove ", input.name, "` first."));
  }
  return save(call, input.name, file, with_server(settings.text, input.name, entry));
}

/// A file further up than the project's gives it only rules. Its servers belong to the project around this
/// one.
bool is_outer(const std::filesystem::path& file, const Call& call) {
  const std::string folder = file.parent_path();
  return file != own_settings(call) &&
         std::ranges::any_of(call.instance().settings_files(), [&](const std::filesystem::path& other) {
           const std::string inner = other.parent_path();
           return other != own_settings(call) && inner != folder && lies_in(inner, folder) &&
                  lies_in(call.instance().start_folder().native(), inner) &&
                  has(std::array{"tenon.json", ".brass-agent.json"}, other.filename().native());
         });
}

Result<Changed> remove_server(const RemoveInput& input, Call& call) {
  std::vector<std::string> known;
  std::optional<Changed> changed;
  for (const auto& file : call.instance().settings_files()) {
    if (is_outer(file, call)) continue;
    TENON_TRY(settings, read_settings(file));
    for (const auto& [name, entry] : settings.servers.items()) known.push_back(name);
    if (!settings.servers.contains(input.name)) continue;
    TENON_TRY(saved, save(call, input.name, file, without_server(settings.text, input.name)));
    changed = saved;
  }
  if (changed) return *changed;
  return fail(Code::not_found, concat("no MCP server is named '", input.name, "'"),
              did_you_mean(input.name, known, "`tenon mcp list` shows them."));
}

}  // namespace

void add_change_verbs(Module& module) {
  module.verb("mcp add", "Add an MCP server to the settings", add_server)
      .needs_approval()
      .render([](const Changed& it) {
        return concat("Added '", it.name, "' to ", it.file, ". `tenon mcp list` tries it.\n");
      });
  module.verb("mcp remove", "Remove an MCP server from the settings", remove_server)
      .render([](const Changed& it) { return concat("Removed '", it.name, "' from ", it.file, ".\n"); });
}

}  // namespace tenon::mcp
