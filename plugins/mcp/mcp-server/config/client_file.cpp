#include "config/client_file.hpp"

#include "common/json_editing.hpp"
#include "common/loose_json.hpp"
#include "common/replacing.hpp"
#include "common/toml.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::mcp {
namespace {

/// Sets each member of `wanted` in the object at `brace`, and goes into objects that are there.
void merge_into(std::string& text, std::size_t brace, const Json& wanted, int depth) {
  using namespace json_editing;
  for (auto it = wanted.rbegin(); it != wanted.rend(); ++it) {
    const auto members = members_at(text, brace);
    const auto found = std::ranges::find(members, it.key(), &Member::name);
    if (found == members.end()) {
      insert_member(text, brace, it.key(), *it, depth);
    } else if (it->is_object() && text[found->value] == '{') {
      merge_into(text, found->value, *it, depth + 1);
    } else {
      text.replace(found->value, found->end - found->value, dump(*it));
    }
  }
}

/// The entry's values are texts, numbers and lists of texts, which TOML writes as JSON does.
std::string with_table(const std::string& text, const std::string& key, const Json& entry) {
  std::string own;
  for (const auto& [name, value] : entry.items()) own += concat('\n', name, " = ", dump(value));
  const auto parsed = toml::parse(text);
  const auto* table = parsed.table()[key]["tenon"].as_table();
  // One that only has tables below it has no line of its own.
  if (table == nullptr || (!table->empty() && table->is_homogeneous(toml::node_type::table))) {
    const char* gap = text.empty() ? "" : text.ends_with('\n') ? "\n" : "\n\n";
    return concat(text, gap, '[', key, ".tenon]", own, '\n');
  }
  std::vector<std::string> lines;
  for (const auto line : split(text, '\n')) {
    const auto number = lines.size() + 1;
    const bool is_replaced = std::ranges::any_of(entry.items(), [&](const auto& it) {
      const auto* old = table->get(it.key());
      return old != nullptr && old->source().begin.line <= number && number <= old->source().end.line;
    });
    lines.push_back(
        is_replaced ? ""
                    : concat(number > 1 ? "\n" : "", line, number == table->source().begin.line ? own : ""));
  }
  return join(lines, "");
}

}  // namespace

Result<std::string> with_tenon(std::string text, const std::string& file, const std::string& key,
                               const Json& entry) {
  const std::string mark(text.starts_with(byte_order_mark) ? byte_order_mark : "");
  const bool has_returns = contains(text, "\r\n");
  text = replace_all(text.substr(mark.size()), "\r\n", "\n");
  const bool is_toml = file.ends_with(".toml");
  const auto read = [&](const std::string& it) {
    return is_toml ? parse_toml(it, file) : parse_loose_json(it, file);
  };
  if (!is_toml) json_editing::add_missing_object(text);
  TENON_TRY(expected, read(text));
  const auto is_table = [](const Json& it) { return it.is_null() || it.is_object(); };
  const bool fits = expected.is_object() && is_table(member(expected, key));

  Json own = entry;
  const Json old = member(member(expected, key), "tenon");
  if (std::ranges::any_of(std::array{"url", "serverUrl", "httpUrl"},
                          [&](const char* it) { return old.contains(it); }))
    return fail(Code::conflict, concat(file, " has a server 'tenon' at a URL"),
                "Rename or remove that entry first.");
  if (member(old, "enabled") == false) own["enabled"] = true;
  if (is_true(old, "disabled")) own["disabled"] = false;
  if (member(old, "tool_timeout_sec").is_number()) own.erase("tool_timeout_sec");
  for (const Json& name : member(old, "env_vars")) {
    if (own.contains("env_vars") && !has(own["env_vars"], name)) own["env_vars"].push_back(name);
  }
  const Json wanted{{key, {{"tenon", own}}}};
  if (fits && is_toml) text = with_table(text, key, own);
  if (fits && !is_toml) merge_into(text, json_editing::next_token(text, 0), wanted, 1);
  expected.merge_patch(wanted);
  if (!fits || read(text).value_or(Json()) != expected) {
    return fail(Code::conflict, concat(file, " has '", key, "' in a form that Tenon cannot add to"),
                "Leave out --write, and add the entry yourself.");
  }
  return mark + (has_returns ? replace_all(text, "\n", "\r\n") : text);
}

}  // namespace tenon::mcp
