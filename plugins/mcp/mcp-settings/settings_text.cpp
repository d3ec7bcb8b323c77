#include "settings_text.hpp"

#include "common/json_editing.hpp"

namespace tenon::mcp {
namespace {

using namespace json_editing;

std::optional<std::size_t> brace_of_servers(std::string_view text) {
  const auto members = members_at(text, next_token(text, 0));
  const auto found = std::ranges::find(members, "mcpServers", &Member::name);
  return found == members.end() ? std::nullopt : std::optional(found->value);
}

}  // namespace

std::string with_server(std::string text, const std::string& name, const Json& entry) {
  if (const auto brace = brace_of_servers(text)) {
    insert_member(text, *brace, name, entry, 2);
  } else {
    insert_member(text, next_token(text, 0), "mcpServers", Json::object({{name, entry}}), 1);
  }
  return text;
}

std::string without_server(std::string text, const std::string& name) {
  const std::size_t brace = *brace_of_servers(text);
  if (members_at(text, brace).size() > 1) {
    erase_member(text, brace, name);
  } else {
    erase_member(text, next_token(text, 0), "mcpServers");
  }
  return text;
}

}  // namespace tenon::mcp
