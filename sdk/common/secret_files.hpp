// The files that usually hold secrets. Whether one does is the workspace's decision: see workspace.decide.
#pragma once

#include <unistd.h>

#include <array>
#include <optional>

#include "tenon/support/glob.hpp"

namespace tenon {

enum class SecretForm : std::uint8_t {
  variables,  ///< NAME=VALUE, where any value may be a secret.
  settings,   ///< Ordinary settings, with a password or a token among them.
  key,        ///< A private key, unless it is a certificate or a public key.
  whole,
};

struct SecretName {
  /// A glob over the name in lower case, after the name of its folder where that counts.
  std::string_view pattern;
  SecretForm form;
};

inline constexpr auto secret_names = [] {
  using enum SecretForm;
  return std::to_array<SecretName>({
      {".env", variables},
      {".env[0-9._~ -]*", variables},
      {"..env*", variables},
      {"?.env*#", variables},
      {"env.local", variables},
      {"*.env.bak", variables},
      {"*.env.backup", variables},
      {"*.env.local", variables},
      {"*.env.old", variables},
      {"*.env", variables},
      {".envrc", variables},
      {".envrc.*", variables},
      {".flaskenv", variables},
      {".dev.vars*", variables},
      {".aws/credentials", variables},
      {"*.pem", key},
      {"*.asc", key},
      {"*_rsa", key},
      {"*_dsa", key},
      {"*_ecdsa", key},
      {"*_ed25519", key},
      {"*[_-]key", key},
      {"*.key", whole},
      {"*.ppk", whole},
      {"*.p8", whole},
      {"*.p12", whole},
      {"*.pfx", whole},
      {"*.jks", whole},
      {"*.keystore", whole},
      {"*accesskeys.csv", whole},
      {"*credentials.csv", whole},
      {".netrc", whole},
      {"_netrc", whole},
      {".pgpass", whole},
      {".htpasswd", whole},
      {".git-credentials", whole},
      {".vault-token", whole},
      {"*.tfstate", whole},
      {"*.tfstate.backup", whole},
      {".gem/credentials", whole},
      {".azure/*token*", whole},
      {"gcloud/*.db", whole},
      {".npmrc", settings},
      {".yarnrc", settings},
      {".yarnrc.yml", settings},
      {"bunfig.toml", settings},
      {".pypirc", settings},
      {"pip.conf", settings},
      {"nuget.config", settings},
      {"gradle.properties", settings},
      {".m2/settings.xml", settings},
      {".cargo/credentials*", settings},
      {".bundle/config", settings},
      {"auth.json", settings},
      {"auth.toml", settings},
      {"credentials.json", settings},
      {"*_credentials.json", settings},
      {"client_secret*.json", settings},
      {"*service[_-]account*.json", settings},
      {"*serviceaccount*.json", settings},
      {"*adminsdk*.json", settings},
      {".aws/config", settings},
      {".docker/config.json", settings},
      {".dockercfg", settings},
      {".kube/config", settings},
      {"kubeconfig", settings},
      {"*.kubeconfig", settings},
      {"gh/hosts.yml", settings},
      {".s3cfg", settings},
      {".boto", settings},
      {".terraformrc", settings},
      {"*.tfrc.json", settings},
      {"*.tfvars", settings},
      {".gitconfig", settings},
  });
}();

/// These take a name off that list again.
inline constexpr auto sample_names = std::to_array<std::string_view>(
    {"*[._-]example", "*[._-]sample", "*[._-]template", "*.tmpl", "*.tpl", "*.dist", "*.defaults", "*.schema",
     "*.example.*", "*.sample.*", "example.env", "sample.env", "template.env", "*.md", "*.d.ts",
     "debug.keystore"});

/// By its name alone.
inline std::optional<SecretForm> secret_form_of(std::string_view path) {
  const auto slash = path.rfind('/');
  const auto before = slash == 0 || slash == std::string_view::npos ? slash : path.rfind('/', slash - 1);
  const std::string with_folder = lower_case(path.substr(before + 1));
  const auto name = std::string_view(with_folder).substr(with_folder.rfind('/') + 1);
  if (name.empty()) return std::nullopt;
  if ((name == "config" || name == "config.worktree") && contains(path, ".git/") && !contains(path, "/refs/"))
    return SecretForm::settings;
  for (const auto& [pattern, form] : secret_names) {
    // This is asked of every file that a sandbox opens.
    if (pattern.back() == '*' ? pattern.front() != name.front() && pattern.front() != with_folder.front()
                              : pattern.back() != name.back())
      continue;
    if (!name_matches(pattern, contains(pattern, "/") ? with_folder : name)) continue;
    const auto is_sample = [&](std::string_view sample) { return name_matches(sample, name); };
    return std::ranges::any_of(sample_names, is_sample) ? std::nullopt : std::optional(form);
  }
  return std::nullopt;
}

/// A private key may have any name, and so may a cloud's file that holds one.
inline bool starts_as_a_private_key(std::string_view content) {
  const auto text = content.substr(0, 64);
  return text.starts_with('{') ? contains(text, "\"type\"") && contains(text, "\"service_account\"")
                               : text.starts_with("-----BEGIN ") && contains(text, "PRIVATE KEY");
}

/// `file` must be a regular file.
inline bool starts_as_a_private_key(int file) {
  std::array<char, 64> start{};
  const auto size = std::max<ssize_t>(0, ::pread(file, start.data(), start.size(), 0));
  return starts_as_a_private_key(std::string_view(start.data(), size));
}

/// Where to open every source would slow each git command down, only files with these names are.
inline bool may_be_a_key(std::string_view path) {
  return !contains(path.substr(path.rfind('/') + 1), ".") || path.ends_with(".txt") ||
         path.ends_with(".json");
}

}  // namespace tenon
