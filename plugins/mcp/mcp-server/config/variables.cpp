#include "config/variables.hpp"

#include "common/loose_json.hpp"
#include "tenon/support/process.hpp"

namespace tenon::mcp {
namespace {

void note_references(std::string_view text, std::set<std::string>& names) {
  for (auto open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    text.remove_prefix(open + (text.substr(open).starts_with("${env:") ? 6 : 2));
    names.emplace(text.substr(0, text.find_first_of(":}")));
  }
}

void note_mentions(const std::string& key, const Json& value, std::set<std::string>& names) {
  if (value.is_string()) {
    if (key == "env" || key == "environment" || key.ends_with("Env")) names.insert(value.get<std::string>());
    note_references(value.get_ref<const std::string&>(), names);
  }
  if (!value.is_structured()) return;
  for (const auto& [inner, item] : value.items())
    note_mentions(value.is_array() || inner == "default" ? key : inner, item, names);
}

bool bears_on_tenon(const std::string& name) {
  const auto starts = [&](const char* it) { return name.starts_with(it); };
  const auto ends = [&](const char* it) { return name.ends_with(it); };
  return std::ranges::any_of(std::array{"TENON_", "XDG_", "SSL_CERT_", "OTEL_", "AWS_", "AZURE_", "GOOGLE_"},
                             starts) ||
         std::ranges::any_of(std::array{"_PROXY", "_proxy", "_API_KEY", "_CA_BUNDLE", "_CA_CERTS"}, ends);
}

}  // namespace

std::set<std::string> needed_variables(const Instance& instance) {
  std::vector<std::string> files = instance.settings_files();
  for (const std::string& folder : instance.module_folders()) {
    std::error_code absent;
    for (const auto& it : std::filesystem::directory_iterator(folder, absent))
      files.push_back(it.path() / "module.json");
  }
  std::set<std::string> names;
  for (const std::string& file : files)
    note_mentions("", parse_loose_json(read_text(file).value_or(""), file).value_or(Json()), names);
  std::erase_if(names, [](const std::string& it) {
    return it.empty() ||
           !std::ranges::all_of(it, [](unsigned char c) { return c == '_' || std::isalnum(c); });
  });
  // Tenon sets these for itself.
  for (const char* name : {"TENON_REMOTE", "TENON_MCP_SERVERS"}) names.erase(name);
  for (const std::string& line : current_environment()) {
    if (std::string name = line.substr(0, line.find('=')); bears_on_tenon(name))
      names.insert(std::move(name));
  }
  return names;
}

}  // namespace tenon::mcp
