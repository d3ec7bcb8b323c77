#include "prompt/toolbox.hpp"

#include "tenon/support/hex.hpp"

namespace tenon::providers {
namespace {

constexpr std::size_t longest_tool_name = 64;

bool is_word_start(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

/// FNV-1a. A resumed run must get the same names from any build, which std::hash does not promise.
std::string short_hash(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
  return hex_digits_of(hash, 8);
}

/// One rule for all APIs: the narrowest of theirs.
std::string plain_tool_name(std::string_view name, bool marked = false) {
  return plain_word(concat(!name.empty() && is_word_start(name[0]) ? "" : "_", name), longest_tool_name,
                    marked);
}

/// Without what leaks from the chat templates of some models.
std::string_view bare_name(std::string_view name) {
  name = trim(name.substr(0, name.find("<|")));
  for (const std::string_view space : {"functions.", "default_api.", "default_api:"}) {
    if (name.starts_with(space)) name.remove_prefix(space.size());
  }
  return name;
}

}  // namespace

std::string plain_word(std::string_view text, std::size_t longest, bool marked) {
  std::string word(text);
  std::ranges::replace_if(
      word, [](char it) { return !is_word_start(it) && it != '-' && (it < '0' || it > '9'); }, '_');
  if (!marked && word.size() <= longest) return word;
  const std::string mark = concat('_', short_hash(text));
  return word.substr(0, longest - mark.size()) + mark;
}

Toolbox::Toolbox(std::vector<Tool>& tools, Dialect dialect) {
  // A name that needs no change keeps itself, wherever it stands in the list.
  for (const Tool& tool : tools) {
    if (plain_tool_name(tool.name) == tool.name)
      registry_names_[tool.name] = wire_names_[tool.name] = tool.name;
  }
  for (Tool& tool : tools) {
    Json schema = adapt_schema(tool.input_schema, dialect);
    if (is_plain_object(schema)) {
      schema["type"] = "object";
      schema.emplace("properties", Json::object());
    } else {
      schema = wrap_schema(std::move(schema));
      wrapped_.insert(tool.name);
    }
    tool.input_schema = std::move(schema);
    const std::string name = wire_name(tool.name);
    wire_names_[tool.name] = name;
    registry_names_[name] = std::exchange(tool.name, name);
  }
}

std::string Toolbox::wire_name(const std::string& name) const {
  if (const auto found = wire_names_.find(name); found != wire_names_.end()) return found->second;
  std::string plain = plain_tool_name(name);
  for (std::string seed = name; offers(plain); seed += '_') plain = plain_tool_name(seed, true);
  return plain;
}

void Toolbox::send(Part& call) const {
  const std::string name = call.name.value_or("");
  if (trim(call.text).empty()) call.text = "{}";
  std::string arguments = wrapped_.contains(name) ? wrap_value(call.text) : call.text;
  // Servers parse the history's arguments, and refuse the whole request over one that is broken.
  call.text = object_in(arguments) ? std::move(arguments) : dump({{"invalid_arguments", call.text}});
  call.name = wire_name(name);
}

void Toolbox::receive(Part& call) const {
  auto found = registry_names_.find(*call.name);
  if (found == registry_names_.end()) found = registry_names_.find(bare_name(*call.name));
  if (found != registry_names_.end()) call.name = found->second;
  if (wrapped_.contains(*call.name)) call.text = unwrap_value(std::move(call.text));
}

}  // namespace tenon::providers
