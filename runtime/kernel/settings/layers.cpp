#include "kernel/settings/layers.hpp"

#include "root/foreign_settings.hpp"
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

using ScopedFiles = std::vector<std::pair<std::filesystem::path, Scope>>;

/// Outermost first.
ScopedFiles project_files_in(const std::vector<std::filesystem::path>& upward) {
  ScopedFiles files;
  for (const auto& folder : upward) {
    const Scope scope = files.empty() ? Scope::project : Scope::outer;
    std::ptrdiff_t place = 0;
    for (const auto name : project_file_names) {
      if (auto file = folder / name; is_present(file))
        files.emplace(files.begin() + place++, std::move(file), scope);
    }
  }
  return files;
}

}  // namespace

Result<std::vector<Layer>> read_layers(const Places& places,
                                       const std::optional<std::filesystem::path>& named) {
  ScopedFiles files;
  const auto own = places.settings / settings_file_name;
  const auto chosen = named ? (places.start / *named).lexically_normal() : std::filesystem::path();
  const auto upward = places.upward();
  if (is_present(own)) files.emplace_back(own, Scope::user);
  for (auto& [file, scope] : project_files_in(upward)) {
    std::error_code ignored;
    if (file == own || (named && std::filesystem::equivalent(file, chosen, ignored))) continue;
    files.emplace_back(std::move(file), scope);
  }
  if (named) files.emplace_back(chosen, Scope::named);

  std::vector<std::filesystem::path> read;
  for (const auto& [file, scope] : files) read.push_back(file);
  TENON_CHECK(check_no_near_miss(places.settings, read));
  for (const auto& folder : upward) TENON_CHECK(check_no_near_miss(folder, read));

  std::vector<Layer> layers;
  for (const auto& [file, scope] : files) {
    TENON_TRY(layer, read_layer(file, scope));
    if (scope == Scope::project || scope == Scope::outer)
      layer.trust = TrustStore(places.state).of(file, layer.text);
    layers.push_back(std::move(layer));
  }
  std::vector<std::string> servers;
  for (const Layer& layer : layers) {
    for (const auto& [name, entry] : member(layer.values, "mcpServers").items()) servers.push_back(name);
  }
  for (ForeignSettings& it : read_foreign_settings(places.root, places.home, std::move(servers))) {
    if (it.is_broken && it.file.parent_path().filename() == ".claude" &&
        (it.text.empty() || contains(it.text, "deny"))) {
      return fail(Code::validation,
                  concat("the rules in ", it.file.native(), " cannot be read, so Tenon would leave out ",
                         it.left_out.front()),
                  "Correct that file.");
    }
    // One that only denies has nothing to be trusted for.
    const Trust trust =
        it.values.contains("mcpServers") ? TrustStore(places.state).of(it.file, it.text) : Trust::given;
    JsonLines lines(it.file.extension() == ".json" && !it.is_broken ? it.text : "{}");
    layers.insert(layers.begin(),
                  Layer{it.file, Scope::foreign, trust, std::move(it.text), std::move(it.values),
                        std::move(lines), std::move(it.left_out), it.is_broken});
  }
  return layers;
}

Result<std::vector<std::string>> files_changed_since(const std::vector<Layer>& read, const Places& places) {
  const auto named = std::ranges::find(read, Scope::named, &Layer::scope);
  TENON_TRY(present, read_layers(places, named == read.end() ? std::nullopt : std::optional(named->file)));
  std::vector<std::string> files;
  const auto add_unmatched = [&](const std::vector<Layer>& these, const std::vector<Layer>& others) {
    for (const Layer& layer : these) {
      const auto is_same = [&](const Layer& it) {
        return it.file == layer.file && it.trusted() == layer.trusted() && it.values == layer.values;
      };
      if (std::ranges::none_of(others, is_same) && !has(files, layer.file.native()))
        files.push_back(layer.file);
    }
  };
  add_unmatched(present, read);
  add_unmatched(read, present);
  return files;
}

}  // namespace tenon::runtime
