#include "python_needs.hpp"

#include "common/descriptors.hpp"
#include "common/toml.hpp"

namespace tenon::scripts {
namespace {

constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";

/// Its lines keep their numbers.
std::optional<std::string> inline_metadata(std::string_view script) {
  std::string toml;
  bool inside = false;
  for (const auto whole : split(script, '\n')) {
    const auto line = trim(whole);
    if (inside && (line == "# ///" || !line.starts_with('#'))) break;
    toml += concat(inside ? line.substr(1) : "", '\n');
    inside = inside || line == "# /// script";
  }
  return inside ? std::optional(toml) : std::nullopt;
}

/// PEP 440's. What it excludes with != is not minded.
std::string as_range(std::string_view specifiers) {
  std::vector<std::string> bounds;
  for (const auto part : split(specifiers, ',')) {
    const auto whole = trim(part);
    const auto sign = whole.substr(0, whole.find_first_not_of("<>=!~"));
    const auto version = trim(whole.substr(sign.size()));
    if (sign == "~=")
      bounds.push_back(concat(">=", version, ' ', version.substr(0, version.rfind('.')), ".x"));
    if (sign == "==") bounds.emplace_back(version);
    if (sign.starts_with('<') || sign.starts_with('>')) bounds.push_back(concat(sign, version));
  }
  return join(bounds, " ");
}

}  // namespace

Result<PythonNeeds> python_needs(std::string_view script, std::string_view pyproject) {
  const auto own = inline_metadata(script);
  if (!own && pyproject.empty()) return PythonNeeds();
  TENON_TRY(document,
            own ? parse_toml(*own, "the script's metadata") : parse_toml(pyproject, "pyproject.toml"));
  const Json& table = own ? document : member(document, "project");
  PythonNeeds needs{{}, as_range(text_of(table, "requires-python"))};
  for (const Json& item : items_of(member(table, "dependencies"))) {
    const std::string text(item.is_string() ? trim(item.get_ref<const std::string&>()) : "");
    const auto before_marker = std::string_view(text).substr(0, text.find(';'));
    if (text.empty() || std::isalnum(static_cast<unsigned char>(text.front())) == 0 ||
        before_marker.find_first_of("@/:\n") != std::string_view::npos) {
      return fail(Code::validation, concat("its dependency ", dump(item), " is no package of a registry"),
                  "Name a published package, or copy its code into the module's folder.");
    }
    // The SDK comes with Tenon.
    if (lower_case(text.substr(0, text.find_first_not_of(name_letters))) != "tenon")
      needs.dependencies.push_back(text);
  }
  return needs;
}

Result<> check_python_lock(std::string_view lock) {
  constexpr std::string_view hash = "--hash=sha256:";
  const auto is_pin = [](std::string_view word) {
    return contains(word, "==") && std::isalnum(static_cast<unsigned char>(word.front())) != 0 &&
           word.find_first_not_of(concat(name_letters, "=+!")) == std::string_view::npos;
  };
  const auto is_hash = [&](std::string_view word) {
    return word.starts_with(hash) &&
           word.find_first_not_of("0123456789abcdef", hash.size()) == std::string_view::npos;
  };
  const auto lines = split(trim(lock), '\n');
  // The first is a comment, which pip does not get.
  for (const auto line : std::span(lines).subspan(1)) {
    const auto words = split(trim(line), ' ');
    if (words.size() < 2 || !is_pin(words[0]) || !std::ranges::all_of(std::span(words).subspan(1), is_hash))
      return fail(Code::validation, "its requirements.lock is damaged", "Build the module again.");
  }
  return {};
}

}  // namespace tenon::scripts
