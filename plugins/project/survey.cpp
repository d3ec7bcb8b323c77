#include "survey.hpp"

#include <utility>

#include "tenon/internal/toml.hpp"
#include "tenon/support/file.hpp"

namespace tenon::project {

void Survey::note(std::string_view file, std::string_view fact) {
  auto line = one_line(file.empty() ? std::string(fact) : concat(file, ": ", fact));
  if (!has(evidence, line)) evidence.push_back(std::move(line));
}

void Survey::found(std::string_view stack, std::string_view file, std::string_view fact) {
  if (!has(stacks, stack)) stacks.emplace_back(stack);
  note(file, fact);
}

void Survey::propose(std::string command) {
  if (!has(commands, command)) commands.push_back(std::move(command));
}

std::optional<std::string> Survey::text(std::string_view file) {
  constexpr std::size_t largest_manifest = std::size_t{4} << 20;
  if (!contains(file, "/") && !root.has_file(file)) return std::nullopt;
  const auto path = root.path() / file;
  auto content = read_text(path, largest_manifest);
  if (content) return as_utf8(std::move(*content));
  if (content.error().code == Code::not_found) return std::nullopt;
  auto& cause = content.error().message;
  if (const auto at = cause.find(path.native()); at != std::string::npos) {
    cause.replace(at, path.native().size(), "it");
  }
  note(file, concat("not read, since ", cause));
  return std::nullopt;
}

Json Survey::json(std::string_view file) {
  const auto content = text(file);
  if (!content) return {};
  auto value = parse_json(*content, file, {.comments = true, .duplicate_keys = true});
  if (value && value->is_object()) return std::move(*value);
  note("", value ? concat(file, ": not a JSON object") : value.error().message);
  return {};
}

Json Survey::toml(std::string_view file) {
  const auto content = text(file);
  if (!content) return {};
  auto value = parse_toml(*content, file);
  if (!value) note("", value.error().message);
  return std::move(value).value_or(Json());
}

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return text;
}

}  // namespace tenon::project
