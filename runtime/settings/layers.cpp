#include "settings/layers.hpp"

#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

Result<Layer> read_layer(const std::filesystem::path& file, Scope scope) {
  auto text = read_text(file);
  if (!text) return fail(Code::validation, text.error().message, text.error().hint);
  Json values(Json::value_t::object);
  // A file of nothing but comments and white space sets nothing.
  if (const auto blank = parse_json(*text + "\nnull", "", {.comments = true}); !blank || !blank->is_null()) {
    TENON_TRY(parsed, parse_json(*text, file.native(), {.comments = true}));
    values = std::move(parsed);
  }
  JsonLines lines(*text);
  if (!values.is_object()) {
    return fail(Code::validation,
                concat(file.native(), ':', lines.line_of(""), ": settings must be an object, not ",
                       values.type_name()),
                "Put them between { and }.");
  }
  return Layer{file, scope, Trust::given, std::move(*text), std::move(values), std::move(lines)};
}

/// A link that leads nowhere counts, so that it is reported.
bool is_present(const std::filesystem::path& file) {
  struct stat status{};
  return ::lstat(file.c_str(), &status) == 0;
}

std::vector<std::filesystem::path> nearest_settings_files(const Places& places) {
  std::vector<std::filesystem::path> files;
  for (const auto& folder : places.upward()) {
    for (const std::string_view name : {std::string_view(".brass-agent.json"), settings_file_name}) {
      if (auto file = folder / name; is_present(file)) files.push_back(std::move(file));
    }
    if (!files.empty()) break;
  }
  return files;
}

}  // namespace

Result<std::vector<Layer>> read_layers(const Places& places,
                                       const std::optional<std::filesystem::path>& named) {
  std::vector<std::pair<std::filesystem::path, Scope>> files;
  const auto own = places.settings / settings_file_name;
  const auto chosen = named ? (places.start / *named).lexically_normal() : std::filesystem::path();
  if (is_present(own)) files.emplace_back(own, Scope::user);
  for (auto& file : nearest_settings_files(places)) {
    std::error_code ignored;
    if (file == own || (named && std::filesystem::equivalent(file, chosen, ignored))) continue;
    files.emplace_back(std::move(file), Scope::project);
  }
  if (named) files.emplace_back(chosen, Scope::named);

  std::vector<Layer> layers;
  for (const auto& [file, scope] : files) {
    TENON_TRY(layer, read_layer(file, scope));
    if (scope == Scope::project) layer.trust = TrustStore(places.state).of(file, layer.text);
    layers.push_back(std::move(layer));
  }
  return layers;
}

}  // namespace tenon::runtime
