#include "cli/terminal/form.hpp"

#include "schema/schema.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::runtime {
namespace {

std::string spelt_value(const Json& value) {
  return value.is_string() ? value.get<std::string>() : dump(value);
}

std::vector<std::string> choices_in(const Json& field) {
  const Json& one = field.contains("items") ? member(field, "items") : field;
  std::vector<std::string> choices;
  for (const Json& value : member(one, "enum")) choices.push_back(spelt_value(value));
  for (const char* branching : {"oneOf", "anyOf"}) {
    for (const Json& branch : member(one, branching))
      choices.push_back(concat(text_of(branch, "const"), " (", text_of(branch, "title"), ')'));
  }
  return choices;
}

std::string field_prompt(const std::string& name, const Json& field, bool required) {
  std::string text = concat("  ", text_of(field, "title", name));
  if (field.contains("description")) text += concat(", ", text_of(field, "description"));
  if (text_of(field, "type") == "boolean") text += " (y/n)";
  if (const auto choices = choices_in(field); !choices.empty())
    text += concat(text_of(field, "type") == "array" ? "; any of " : "; one of ", join(choices, ", "));
  if (field.contains("default")) return concat(text, " [", spelt_value(field["default"]), "]: ");
  return text + (required ? ": " : " [none]: ");
}

Result<Json> typed_value(const Json& field, const std::string& line) {
  const auto type = text_of(field, "type");
  Json value = line;
  if (type == "array") {
    value = Json::array();
    for (const auto item : split(line, ',')) value.push_back(trim(item));
  } else if (type == "boolean" && has(std::array{"y", "yes", "n", "no"}, lower_case(line))) {
    value = lower_case(line).starts_with('y');
  } else if (type != "string") {
    value = parse_json(line).value_or(value);
  }
  const auto rules = schema::Schema::compile(field);
  if (rules && !rules->accepts(value))
    return fail(schema::to_error(rules->check(value), "That does not fit"));
  return value;
}

/// Null for a field that is left out, and nothing at the end of the input.
std::optional<Json> ask_for_field(const std::string& name, const Json& field, bool required,
                                  const Dialogue& ask) {
  for (std::string objection;;) {
    const auto line = ask(printable(objection + field_prompt(name, field, required)));
    if (!line) return std::nullopt;
    if (line->empty() && (!required || field.contains("default")))
      return std::optional(member(field, "default"));
    if (line->empty()) continue;
    auto value = typed_value(field, *line);
    if (value) return std::optional(std::move(*value));
    objection = concat("  ", value.error().message, '\n');
  }
}

}  // namespace

Json fill_in_form(const Json& params, const Dialogue& ask) {
  const Json& wanted = member(params, "requestedSchema");
  const Json& fields = member(wanted, "properties");
  // Who is asked for one text gives it at once, and it may well be "no".
  const bool wants_a_text = fields.size() == 1 && text_of(fields.front(), "type") == "string" &&
                            !fields.front().contains("enum") && !fields.front().contains("oneOf") &&
                            !fields.front().contains("default");
  // Without a field to fill in, this answer is all that is agreed to, so it must be typed.
  auto consent =
      ask(concat(printable(text_of(params, "message")), fields.empty() ? "\nAccept? [y/N] "
                                                        : wants_a_text ? "\nYour answer, or Enter for none: "
                                                                       : "\nGo on to the questions? [Y/n] "));
  while (wants_a_text && consent && !consent->empty()) {
    auto value = typed_value(fields.front(), *consent);
    if (value) return {{"action", "accept"}, {"content", {{fields.begin().key(), std::move(*value)}}}};
    consent = ask(concat("  ", value.error().message, "\nYour answer: "));
  }
  while (!fields.empty() && consent && !has(std::array{"", "y", "yes", "n", "no"}, lower_case(*consent)))
    consent = ask("Type y to get the questions, or n to skip them. [Y/n] ");
  if (!consent) return {{"action", "cancel"}};
  if (wants_a_text) return {{"action", "decline"}};
  if (consent->empty() ? fields.empty() : !has(std::array{"y", "yes"}, lower_case(*consent)))
    return {{"action", "decline"}};
  Json content = Json::object();
  for (const auto& [name, field] : fields.items()) {
    const auto value = ask_for_field(name, field, has(member(wanted, "required"), Json(name)), ask);
    if (!value) return {{"action", "cancel"}};
    if (!value->is_null()) content[name] = *value;
  }
  return {{"action", "accept"}, {"content", std::move(content)}};
}

}  // namespace tenon::runtime
