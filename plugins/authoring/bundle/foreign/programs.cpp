// The parts of a plugin that run: servers and hooks.
#include "common/mcp_spellings.hpp"
#include "common/replacing.hpp"
#include "foreign/plugin.hpp"
#include "tenon/contracts/command_hooks.hpp"
#include "tenon/support/url.hpp"

namespace tenon::bundle {
namespace {

/// ${user_config.api_key} becomes ${API_KEY}, which a secret or a granted variable fills.
void name_options(Json& value, const Json& options) {
  if (value.is_structured()) std::ranges::for_each(value, [&](Json& inner) { name_options(inner, options); });
  if (!value.is_string() || !options.is_object()) return;
  for (const auto& [key, option] : options.items()) {
    std::string variable = key;
    for (char& letter : variable)
      letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? static_cast<char>(std::toupper(letter))
                                                                     : '_';
    const Json& usual = member(option, "default");
    std::string otherwise = usual.is_string()                          ? usual.get<std::string>()
                            : usual.is_null() || usual.is_structured() ? ""
                                                                       : dump(usual);
    if (contains(otherwise, "}")) otherwise.clear();
    const bool is_needed = is_true(option, "required") && otherwise.empty();
    value = replace_all(value.get<std::string>(), concat("${user_config.", key, '}'),
                        concat("${", variable, is_needed ? "" : ":-", otherwise, '}'));
  }
}

std::optional<hooks::Event> event_named(std::string_view name) {
  constexpr std::array geminis{"SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"};
  const auto* found = std::ranges::find(geminis, name);
  return found != geminis.end() ? static_cast<hooks::Event>(found - geminis.begin())
                                : enum_named<hooks::Event>(name);
}

}  // namespace

std::vector<Json> Plugin::documents_in(const Json& given) {
  if (given.is_object()) return {given};
  std::vector<Json> documents;
  if (given.is_array()) {
    for (const Json& item : given) std::ranges::move(documents_in(item), std::back_inserter(documents));
  }
  if (!given.is_string()) return documents;
  const fs::path file = fs::path(given.get<std::string>()).lexically_normal();
  if (has(read_, file)) return {};
  read_.push_back(file);
  const auto document = json(file);
  if (!document) leave_out(document.error().message);
  if (contains(given.get<std::string>(), "://"))
    leave_out(concat(given.get<std::string>(), ", which must be installed by itself"));
  return document && document->is_object() ? std::vector{*document} : documents;
}

void Plugin::add_server(const std::string& server, const Json& given, const Json& options) {
  Json entry = mcp::in_tenons_words(given);
  name_options(entry, options);
  const std::string command(text_of(entry, "command"));
  const auto leaves = [](std::string_view path) {
    return fs::path(path).lexically_normal().native().starts_with("..");
  };
  const auto url = url::parse(text_of(entry, "url"));
  const char* fault = entry.contains("command") == entry.contains("url") ? "needs either a command or a URL"
                      : leaves(command) || leaves(text_of(entry, "cwd")) ? "starts outside the plugin"
                      : has(std::array{"ws", "sdk"}, text_of(given, "type"))
                          ? "has a transport that is not MCP's"
                      : url && !url->is_private() ? "is on another machine, without TLS"
                      : has(std::array{"docker", "podman"}, command)
                          ? "needs a container engine, which would give it the whole machine"
                          : nullptr;
  if (fault != nullptr) return leave_out(concat("the server '", server, "', which ", fault));
  // Many systems have no program of the first name.
  if (command == "python") entry["command"] = "python3";
  if (command == "uv") entry["env"].emplace("UV_PROJECT_ENVIRONMENT", "${PLUGIN_DATA}/venv");
  const auto is_own_file = [&](const Json& word) {
    return !word.get<std::string>().empty() && word != Json(".") && holds(word.get<std::string>());
  };
  if (!entry.contains("cwd") && std::ranges::any_of(member(entry, "args"), is_own_file)) entry["cwd"] = ".";
  add("mcpServer", server, std::move(entry));
}

void Plugin::add_servers(const Json& given, const Json& options) {
  for (const Json& document : documents_in(given)) {
    const Json servers = mcp::servers_in(document, true);
    for (const auto& [server, entry] : servers.items()) add_server(server, entry, options);
  }
}

void Plugin::add_hook(std::string_view event, std::string_view matcher, const Json& hook,
                      double seconds_a_unit) {
  const auto known = event_named(event);
  std::string command = replace_all(text_of(hook, "command"), "${/}", "/");
  if (!known) return leave_out(concat("its hooks for ", event, ", an event that Tenon does not have"));
  if (command.empty() || text_of(hook, "type", "command") != "command")
    return leave_out(concat("a hook for ", event, " of the type '", text_of(hook, "type"), "'"));
  for (const Json& word : member(hook, "args")) command += ' ' + dump(word);
  const double timeout = member_as<double>(hook, "timeout") * seconds_a_unit;
  const auto count = std::ranges::count(contributions_, std::string_view("commandHook"),
                                        [](const Json& it) { return text_of(it, "kind"); });
  add("commandHook", concat(name_of(*known), ' ', count + 1),
      encode(
          hooks::CommandHook{*known, std::string(matcher), std::move(command), timeout > 0 ? timeout : 60}));
}

void Plugin::add_hooks(const Json& given, double seconds_a_unit) {
  for (const Json& document : documents_in(given)) {
    for (const auto& [event, groups] :
         (member(document, "hooks").is_object() ? document["hooks"] : document).items()) {
      for (const Json& group : items_of(groups)) {
        for (const Json& hook : group.contains("hooks") ? member(group, "hooks") : Json::array({group}))
          add_hook(event, text_of(group, "matcher"), hook, seconds_a_unit);
      }
    }
  }
}

}  // namespace tenon::bundle
