#include "secrets/secret.hpp"

#include <ranges>

#include "disk/paths.hpp"
#include "secrets/masking.hpp"

namespace tenon::workspace {
namespace {

constexpr std::size_t largest_masked = std::size_t{16} << 20;

bool is_open(const Layout& layout, const std::string& path) {
  const Area* area = area_of(layout.areas, path);
  const bool is_its_folders_own =
      has(layout.open_folders, parent_of(path)) && secret_form_of(path) && !secret_form_of(leaf_of(path));
  return area == nullptr || area->path == path || is_its_folders_own ||
         std::ranges::any_of(layout.openings, [&](const Rule& rule) { return rule.covers(path); });
}

std::string sample_beside(const std::string& path) {
  std::string text;
  for (const char* name : {".env.example", ".env.sample", ".env.template"})
    text += concat(read_exact(child_of(parent_of(path), name), name, largest_masked).value_or(""), '\n');
  return text;
}

/// Composer's file shares its name with many that only hold the words of a login page.
bool is_namesake(std::string_view path, std::string_view content) {
  return path.ends_with("/auth.json") &&
         std::ranges::none_of(std::array{"http-basic", "-oauth\"", "gitlab-token", "\"bearer\"", "\"auths\""},
                              [&](const char* key) { return contains(content, key); });
}

}  // namespace

bool has_a_secret_name(const Layout& layout, const std::string& path) {
  return secret_form_of(path) && !is_open(layout, path);
}

std::optional<Secret> secret_in(const Layout& layout, const std::string& path, int file,
                                const std::vector<std::string>& links) {
  if (area_of(layout.areas, path) == nullptr) return std::nullopt;
  std::vector<std::string> aliases = links;
  for (const auto& [target, link] : layout.secret_links) {
    if (target == path) aliases.push_back(link);
  }
  auto form = secret_form_of(path);
  for (const std::string& alias : aliases) {
    if (form) break;
    form = secret_form_of(alias);
    if (form && is_open(layout, alias)) return std::nullopt;
  }
  if (!form && starts_as_a_private_key(file)) form = SecretForm::key;
  const auto stamp = form && !is_open(layout, path) ? stamp_at(file, "") : std::nullopt;
  if (!stamp || stamp->type != FileType::file) return std::nullopt;

  // What is too large, or cannot be read, is masked whole.
  const auto content = read_file(concat("/proc/self/fd/", file), largest_masked);
  Masked masked =
      content ? mask_secrets(*form, *content, form == SecretForm::variables ? sample_beside(path) : "")
              : Masked();
  if (content && (masked.text == *content || is_namesake(path, *content))) return std::nullopt;
  masked.names.resize(std::min<std::size_t>(masked.names.size(), 200));
  return Secret{
      {Access::hidden, std::string(secrets_pattern), "default",
       concat(masked.names.empty() ? "" : concat("It sets ", join(masked.names, ", "), ". "),
              content ? "The shell reads it with its secrets masked."
                      : "It has over 16 MiB or cannot be read, so the shell reads it as empty.",
              " To open it, the user adds \"", layout.shown(path), "\" to the setting workspace.allow.")},
      std::move(masked.text)};
}

std::optional<Secret> secret_at(const Layout& layout, const std::string& path,
                                const std::vector<std::string>& links) {
  // To open a pipe would wake whoever waits on it.
  if (stamp_of(path).value_or(Stamp()).type != FileType::file) return std::nullopt;
  const Descriptor file = open_exact(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  return file ? secret_in(layout, path, file.get(), links) : std::nullopt;
}

}  // namespace tenon::workspace
