#include "schema/synopsis.hpp"

namespace tenon::runtime {
namespace {

std::string placeholder_of(const Shape& whole) {
  const Shape shape = whole.is_only("array") ? whole.items() : whole;
  if (whole.is_only("boolean")) return {};
  if (const Json& choices = shape.keyword("enum"); !choices.empty() && choices.size() <= 6) {
    std::vector<std::string> words;
    for (const Json& choice : choices)
      words.push_back(choice.is_string() ? choice.get<std::string>() : dump(choice));
    return join(words, "|");
  }
  if (shape.keyword("format") == Json("path")) return "PATH";
  if (shape.is_only("integer") || shape.is_only("number")) return "N";
  return shape.allows("string") ? "TEXT" : "JSON";
}

void add_flags(std::vector<FlagSummary>& flags, const std::string& flag, const Shape& shape, bool required,
               int depth) {
  constexpr int deepest = 3;  // A schema may refer to itself.
  const auto members = shape.members();
  if (members.empty() || !shape.is_only("object") || depth == deepest) {
    flags.push_back({flag, shape, placeholder_of(shape), {}, required});
    return;
  }
  for (const auto& [name, inner] : members) {
    add_flags(flags, concat(flag, '.', flag_spelling(name)), inner, required && shape.requires_member(name),
              depth + 1);
  }
}

std::string shouted(std::string_view flag) {
  std::string word(flag.substr(2));
  for (char& letter : word) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return word;
}

}  // namespace

std::vector<FlagSummary> flags_of(const Json& descriptor) {
  const Shape input(member(descriptor, "inputSchema"));
  auto members = input.members();
  std::vector<FlagSummary> flags;
  for (const Json& name : member(descriptor, "positionals")) {
    const auto taken = members.extract(name.is_string() ? name.get<std::string>() : "");
    if (!taken) continue;
    flags.push_back({"--" + flag_spelling(taken.key()),
                     taken.mapped(),
                     placeholder_of(taken.mapped()),
                     {},
                     input.requires_member(taken.key()),
                     true});
  }
  for (const bool required : {true, false}) {
    for (const auto& [name, shape] : members) {
      if (input.requires_member(name) == required)
        add_flags(flags, "--" + flag_spelling(name), shape, required, 0);
    }
  }
  for (const auto& [letter, name] : member(descriptor, "shortFlags").items()) {
    for (auto& flag : flags) {
      if (name.is_string() && flag.flag == "--" + flag_spelling(name.get<std::string>()))
        flag.short_flag = "-" + letter;
    }
  }
  return flags;
}

std::string synopsis_of(const Json& descriptor) {
  std::vector<std::string> parts;
  for (const auto& flag : flags_of(descriptor)) {
    auto part = flag.positional ? shouted(flag.flag) : flag.short_flag.empty() ? flag.flag : flag.short_flag;
    if (!flag.positional && !flag.placeholder.empty()) part += ' ' + flag.placeholder;
    if (flag.shape.is_only("array")) part += "...";
    parts.push_back(flag.required ? part : concat('[', part, ']'));
  }
  return join(parts, " ");
}

}  // namespace tenon::runtime
