#include "environment.hpp"

#include <cstdlib>

#include "paths.hpp"
#include "system.hpp"

namespace tenon::sandbox {
namespace {

constexpr std::string_view harmless_variables =
    "USER LOGNAME TZ TERM COLORTERM NO_COLOR CI LANG LC_CTYPE LC_COLLATE LC_NUMERIC LC_TIME "
    "GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL "
    "SOURCE_DATE_EPOCH SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE "
    "CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH "
    "CMAKE_PREFIX_PATH CMAKE_GENERATOR CMAKE_BUILD_PARALLEL_LEVEL CUDA_HOME JAVA_HOME GOROOT GOFLAGS "
    "DOTNET_ROOT "
    "CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS RUST_BACKTRACE "
    "PYENV_ROOT PYENV_VERSION VIRTUAL_ENV CONDA_PREFIX PYTHONPATH PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE "
    "NVM_DIR NVM_BIN NODE_PATH VOLTA_HOME FNM_DIR RBENV_ROOT RBENV_VERSION ASDF_DATA_DIR MISE_DATA_DIR";

constexpr std::array proxy_variables{"http_proxy", "https_proxy", "no_proxy",
                                     "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"};

/// For the tools that write into a folder which the sandbox shows read-only.
void point_past_read_only_folders(Variables& chosen, bool network) {
  const std::string home = chosen["HOME"];
  if (!network && is_present(home + "/.gradle/caches/modules-2"))
    chosen["GRADLE_RO_DEP_CACHE"] = concat(home, gradle_downloads);
  if (is_present(home + "/.dotnet/dotnet")) {
    chosen["DOTNET_CLI_HOME"] = home + "/.dotnet-state";
    chosen["NUGET_PACKAGES"] = home + "/.nuget/packages";
  }
}

}  // namespace

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string home_folder() {
  const std::string written = normal_path(variable("HOME"));
  const std::string home = resolve_outside(written, {}).value_or(written);
  const bool usable = variable("HOME").starts_with('/') && !lies_in(home, "/dev") && home != "/" &&
                      home != "/tmp" && !has(system_folders, home) &&
                      (is_present(home) || !is_system_path(home));
  return usable ? home : "/home/agent";
}

Variables usual_environment(const Settings& settings, std::string_view client_folder) {
  Variables chosen{{"HOME", home_folder()}, {"TMPDIR", "/tmp"}, {"SHELL", "/bin/bash"}, {"LANG", "C.UTF-8"}};
  const auto pass = [&](const std::string& name) {
    if (const char* value = std::getenv(name.c_str())) chosen[name] = value;
  };
  for (const auto name : split(harmless_variables, ' ')) pass(std::string(name));
  for (const char* name : proxy_variables) {
    if (settings.network && !contains(variable(name), "@")) pass(name);
  }
  if (!settings.run_unconfined) point_past_read_only_folders(chosen, settings.network);
  // A refused write is recognised by the system's own words for it.
  if (!variable("LC_ALL").empty()) chosen["LANG"] = variable("LC_ALL");
  chosen["LC_MESSAGES"] = "C";
  // Nobody could close an editor. Git goes on with the message or the list that it has.
  chosen["GIT_EDITOR"] = chosen["GIT_SEQUENCE_EDITOR"] = "true";
  for (const auto& name : settings.environment) pass(name);
  chosen["PATH"] = concat(client_folder, ':', variable("PATH").empty() ? "" : concat(variable("PATH"), ':'));
  chosen["PATH"] += "/usr/bin:/bin";
  return chosen;
}

Variables bare_environment(const std::vector<std::string>& writable) {
  std::string path(system_path);
  for (const auto folder : split(variable("PATH"), ':')) {
    // Elsewhere the sandbox may show an agent's own folder under the name, as it does below /tmp.
    const auto real = resolve_outside(folder, writable);
    if (real && !lies_in(*real, "/tmp")) path += concat(':', *real);
  }
  Variables chosen{{"HOME", home_folder()}, {"LANG", "C.UTF-8"}, {"PATH", path}};
  if (!variable("TZ").empty()) chosen["TZ"] = variable("TZ");
  return chosen;
}

}  // namespace tenon::sandbox
