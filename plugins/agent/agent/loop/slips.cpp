#include "loop/slips.hpp"

#include "tenon/support/fence.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::agent {
namespace {

/// Each of Tenon's names for an argument, and then other agents'. Case, `_` and `-` do not count.
constexpr std::array other_names{
    "path filepath file filename targetfile absolutepath relativepath dirpath directory dir folder",
    "old oldstring oldtext oldstr search",
    "new newstring newtext newstr replace",
    "all replaceall",
    "command cmd script",
    "pattern regex query",
    "content contents filetext text",
    "glob include filepattern",
    "ignoreCase i caseinsensitive",
    "limit headlimit maxresults maxlines",
    "offset startline",
    "context c",
    "items todos",
    "text content",
    "patch input diff",
    "from source",
    "to destination",
    "name skill"};
/// Other agents have their models explain a call.
constexpr std::array comments{"description", "explanation", "instruction", "justification", "activeform"};

std::string folded(std::string_view name) {
  std::string text = lower_case(name);
  std::erase_if(text, [](char it) { return it == '_' || it == '-'; });
  return text;
}

/// It gives none where any is allowed, or where that is hard to tell.
std::vector<std::string_view> types_of(const Json& schema) {
  if (const auto type = text_of(schema, "type"); !type.empty()) return {type};
  std::vector<std::string_view> types;
  for (const Json& type : member(schema, "type")) {
    if (type.is_string()) types.push_back(type.get_ref<const std::string&>());
  }
  for (const Json& branch : member(schema, schema.contains("anyOf") ? "anyOf" : "oneOf")) {
    const auto inner = types_of(branch);
    if (inner.empty()) return {};
    types.insert(types.end(), inner.begin(), inner.end());
  }
  return types;
}

bool fits(const Json& value, const std::vector<std::string_view>& types) {
  return types.empty() || has(types, std::string_view(value.type_name())) ||
         (value.is_number() && has(types, "integer"));
}

Json retyped(Json value, const Json& schema) {
  const auto types = types_of(schema);
  if (fits(value, types) || value.is_null()) return value;
  if (value.is_string()) {
    const auto text = trim(value.get_ref<const std::string&>());
    const auto parsed = parse_json(has(types, "boolean") ? lower_case(text) : text);
    if (parsed && (fits(*parsed, types) || (parsed->is_object() && has(types, "array"))))
      return retyped(*parsed, schema);
    if (text.starts_with('[') || contains(text, ",")) return value;
  }
  if (value.is_number_integer() && has(types, "string")) return dump(value);
  return has(types, "array") && fits(value, types_of(member(schema, "items")))
             ? Json::array({std::move(value)})
             : value;
}

/// Empty unless exactly one property can be meant.
std::string property_meant(std::string_view key, const Json& schema) {
  const std::string given = folded(key);
  std::vector<std::string> meant;
  for (const auto& [name, property] : member(schema, "properties").items()) {
    if (folded(name) == given) return name;
    const auto is_its = [&, own = std::string_view(name)](const char* line) {
      const auto names = split(line, ' ');
      return names.front() == own && has(names, given);
    };
    if (std::ranges::any_of(other_names, is_its)) meant.push_back(name);
  }
  return meant.size() == 1 ? meant.front() : "";
}

/// The name of the one required list that is missing, as where a model gives a single edit's members at the
/// top.
std::string missing_list(const Json& object, const Json& schema) {
  std::vector<std::string> missing;
  for (const auto& [name, property] : member(schema, "properties").items()) {
    if (!object.contains(name) && has(member(schema, "required"), Json(name)) &&
        member(property, "items").contains("properties"))
      missing.push_back(name);
  }
  return missing.size() == 1 ? missing.front() : "";
}

void rename_strays(Json& object, const Json& schema) {
  const Json& properties = member(schema, "properties");
  const std::string list = missing_list(object, schema);
  Json item;
  for (const Json given = object; const auto& [key, value] : given.items()) {
    if (properties.contains(key)) continue;
    const std::string meant = property_meant(key, schema);
    if (!meant.empty() && !object.contains(meant)) {
      object[meant] = value;
    } else if (!list.empty() && !property_meant(key, properties[list]["items"]).empty()) {
      item[key] = value;
    } else if (folded(key).starts_with("timeout") && value.is_number() &&
               properties.contains("timeoutSeconds")) {
      // Some agents count seconds, and some milliseconds.
      object.emplace("timeoutSeconds",
                     value.get<double>() / (folded(key).ends_with("ms") || value >= 1000 ? 1000 : 1));
    } else if (!value.is_null() && !has(comments, folded(key))) {
      continue;
    }
    object.erase(key);
  }
  if (!item.is_null()) object[list] = Json::array({std::move(item)});
}

/// Other agents' arguments that Tenon spells in another way.
void translate_strays(Json& object, const Json& schema) {
  const auto takes = [&](const char* name) { return member(schema, "properties").contains(name); };
  for (const Json given = object; const auto& [key, value] : given.items()) {
    const std::string name = takes(key.c_str()) ? "" : folded(key);
    const Json first = object.value("offset", Json(1));
    if (name == "endline" && takes("limit") && value.is_number_integer() && first.is_number_integer() &&
        value >= first) {
      object.emplace("limit", value.get<std::int64_t>() - first.get<std::int64_t>() + 1);
    } else if (name == "outputmode" && takes("filesOnly") &&
               has(std::array{Json("content"), Json("files_with_matches")}, value)) {
      object.emplace("filesOnly", value != "content");
    } else if (name.ends_with("background") && takes("command") && value.is_boolean() &&
               member(object, "command").is_string()) {
      if (value == true) object["command"] = concat("{\n", text_of(object, "command"), "\n} &");
    } else if (name != "n" || !takes("filesOnly")) {
      continue;
    }
    object.erase(key);
  }
}

/// Codex gives a command as its words.
void join_command(Json& object, const Json& schema) {
  const auto words = decode<std::vector<std::string>>(member(object, "command"));
  if (!words || text_of(member(member(schema, "properties"), "command"), "type") != "string") return;
  std::vector<std::string> quoted;
  std::ranges::transform(*words, std::back_inserter(quoted), shell_word);
  object["command"] = words->size() == 1 ? words->front() : join(quoted, " ");
}

bool is_a_call_as_text(std::string_view words, const std::function<bool(std::string_view)>& is_tool) {
  const Json whole = parse_json(without_code_fence(words)).value_or(Json());
  for (const Json& it : whole.is_array() ? whole : Json::array({whole})) {
    const Json& call = member(it, "function").is_object() ? it["function"] : it;
    const bool has_arguments = std::ranges::any_of(std::array{"arguments", "parameters", "input", "args"},
                                                   [&](const char* key) { return call.contains(key); });
    if (has_arguments && is_tool(text_of(call, "name", text_of(call, "tool")))) return true;
  }
  if (const auto call = trim(without_code_fence(words));
      call.ends_with(')') && contains(call, "(") && is_tool(call.substr(0, call.find('('))))
    return true;
  // What stands in backticks is being talked about.
  const auto spans = split(words, '`');
  constexpr std::array marks{"<tool_call>",   "<tool_use>",   "<function=",     "<function_call",
                             "<invoke name=", "[TOOL_CALLS]", "<|python_tag|>", "<|tool_call",
                             "tool▁call",     "to=functions."};
  for (std::size_t i = 0; i < spans.size(); i += 2) {
    if (std::ranges::any_of(marks, [&](const char* mark) { return contains(spans[i], mark); })) return true;
  }
  return false;
}

bool ends_with_a_promise(std::string_view words) {
  constexpr std::size_t longest = 400;
  std::string last = lower_case(words.substr(words.find_last_of('\n') + 1));
  if (const auto stop = last.rfind(". "); stop != std::string::npos) last.erase(0, stop + 2);
  const auto is_said = [&](const char* it) { return contains(last, it); };
  if (last.size() > longest ||
      std::ranges::any_of(std::array{"?", " know", "if ", "when ", "once ", "wait", " not ", "leave", "stop"},
                          is_said))
    return false;
  return words.ends_with(':') || std::ranges::any_of(std::array{"let me ", "let's ", "i'll ", "i’ll ",
                                                                "i will ", "i'm going to ", "i am going to "},
                                                     is_said);
}

}  // namespace

Json repaired(Json arguments, const Json& schema) {
  Json value = retyped(std::move(arguments), schema);
  if (value.is_array()) {
    for (Json& item : value) item = repaired(std::move(item), member(schema, "items"));
  }
  if (!value.is_object()) return value;
  if (member(schema, "additionalProperties") == Json(false) && !schema.contains("patternProperties")) {
    rename_strays(value, schema);
    translate_strays(value, schema);
  }
  join_command(value, schema);
  for (const auto& [name, property] : member(schema, "properties").items()) {
    if (!value.contains(name)) continue;
    value[name] = repaired(std::move(value[name]), property);
    if (value[name].is_null() && !fits(nullptr, types_of(property)) &&
        !has(member(schema, "required"), Json(name)))
      value.erase(name);
  }
  return value;
}

std::optional<Unfinished> why_unfinished(std::string_view words, model::Stop stop,
                                         const std::function<bool(std::string_view)>& is_tool) {
  words = trim(words);
  if (words.empty())
    return Unfinished{"Your message was empty. Answer, or call a tool.",
                      "the model gave no answer and made no call"};
  if (is_a_call_as_text(words, is_tool))
    return Unfinished{"You wrote a call as text, so nothing ran. Make it as a real tool call.",
                      "the model writes its calls as text"};
  if (stop == model::Stop::calls)
    return Unfinished{"Your call did not arrive, so nothing ran. Make it again.",
                      "the model announces calls and makes none"};
  if (ends_with_a_promise(words))
    return Unfinished{"You made no call. Go on with what you announced, or say that you are done.", ""};
  return std::nullopt;
}

}  // namespace tenon::agent
