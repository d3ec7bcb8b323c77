#include "scope.hpp"

#include "tenon/support/number.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::programs {
namespace {

const Json* value_at(std::string_view path, const Json& scope) {
  const Json* value = &scope;
  for (const auto key : split(trim(path), '.')) {
    const auto place = parse_number<std::size_t>(key).value_or(value->size());
    if (value->is_array() ? place >= value->size() : !value->contains(key)) return nullptr;
    value = value->is_array() ? &(*value)[place] : &member(*value, key);
  }
  return value;
}

/// Other braces, such as those of a Go template, are left alone.
bool is_path(std::string_view text) {
  return has(std::array{"input", "value", "steps"}, split(trim(text), '.').front()) && !contains(text, "}");
}

Result<const Json*> named_value(std::string_view path, const Json& scope) {
  if (const Json* value = value_at(path, scope)) return value;
  return fail(Code::validation, concat("there is no value at {{", path, "}}"),
              "Correct the path or give the action a `when`, and start a new run.");
}

/// The quote that is open at the end of a shell's text, or none.
char open_quote(std::string_view text) {
  char open = '\0';
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && open != '\'') {
      ++at;
    } else if (text[at] == open || (open == '\0' && (text[at] == '\'' || text[at] == '"'))) {
      open = open == '\0' ? text[at] : '\0';
    }
  }
  return open;
}

Result<Json> filled(const Json& pattern, const Json& scope, bool for_shell) {
  if (pattern.is_string()) {
    const std::string_view text = pattern.get_ref<const std::string&>();
    if (text.starts_with("{{") && text.ends_with("}}") && is_path(text.substr(2, text.size() - 4)))
      return named_value(text.substr(2, text.size() - 4), scope).map([](const Json* value) {
        return *value;
      });
    return fill_in_text(text, scope, for_shell);
  }
  Json result = pattern;
  if (!pattern.is_structured()) return result;
  for (auto item = result.begin(); item != result.end(); ++item) {
    TENON_TRY(value, filled(*item, scope, result.is_object() && item.key() == "command"));
    *item = std::move(value);
  }
  return result;
}

}  // namespace

Result<std::string> fill_in_text(std::string_view pattern, const Json& scope, bool for_shell) {
  std::string text;
  std::string written;
  while (!pattern.empty()) {
    const auto end = pattern.starts_with("{{") ? pattern.find("}}") : std::string_view::npos;
    if (end == std::string_view::npos || !is_path(pattern.substr(2, end - 2))) {
      text += pattern.front();
      written += pattern.front();
      pattern.remove_prefix(1);
      continue;
    }
    // There the shell would read the value's quotes in another way.
    if (for_shell && (open_quote(written) != '\0' || written.ends_with('\\') || written.ends_with('$') ||
                      contains(written, "<<") || contains(written, "`") || contains(written, "(("))) {
      return fail(
          Code::validation,
          concat(pattern.substr(0, end + 2), " cannot be quoted safely where it stands in the command"),
          "Put it outside quotes, before any <<, ` or ((, as in v={{value}}; echo \"$v\".");
    }
    TENON_TRY(value, named_value(pattern.substr(2, end - 2), scope));
    const std::string plain = value->is_string() ? value->get<std::string>() : dump(*value);
    text += for_shell ? in_single_quotes(plain) : plain;
    pattern.remove_prefix(end + 2);
  }
  return text;
}

Result<Json> fill_in(const Json& pattern, const Json& scope) {
  return filled(pattern, scope, false);
}

Result<bool> holds(const Condition& condition, const Json& scope, const Link& link) {
  for (const auto& [path, wanted] : condition) {
    const Json* found = value_at(path, scope);
    const Json value = found != nullptr ? *found : Json();
    if (!wanted.is_object() && value != wanted) return false;
    // A schema such as {"minimum": 1} passes whatever is no number.
    if (wanted.is_object() && found == nullptr) return false;
    const auto passed = wanted.is_object() ? link.use(host::validate, {wanted, value}) : Result<>();
    if (!passed && passed.error().has_reason(invalid_value)) return false;
    TENON_CHECK(passed);
  }
  return true;
}

}  // namespace tenon::programs
