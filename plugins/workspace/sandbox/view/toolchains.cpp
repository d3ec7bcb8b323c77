#include "toolchains.hpp"

#include "environment.hpp"
#include "paths.hpp"
#include "system.hpp"
#include "tenon/support/file.hpp"

namespace tenon::sandbox {
namespace {

/// A folder that holds only programs: where a variable says, or else below the home folder.
struct Installation {
  const char* variable;
  std::string_view usual;
};

constexpr std::array<Installation, 23> installations{{{"RUSTUP_HOME", ".rustup"},
                                                      {"PYENV_ROOT", ".pyenv"},
                                                      {"NVM_DIR", ".nvm"},
                                                      {"RBENV_ROOT", ".rbenv"},
                                                      {"ASDF_DATA_DIR", ".asdf"},
                                                      {"VOLTA_HOME", ".volta"},
                                                      {"FNM_DIR", ".local/share/fnm"},
                                                      {"MISE_DATA_DIR", ".local/share/mise"},
                                                      {"", ".sdkman/candidates"},
                                                      {"", ".ghcup"},
                                                      {"", ".gem/ruby"},
                                                      {"", ".local/share/gem/ruby"},
                                                      {"", ".mix/archives"},
                                                      {"DOTNET_ROOT", ""},
                                                      {"", ".local/share/uv/python"},
                                                      {"", ".local/share/uv/tools"},
                                                      {"", ".local/share/pipx/venvs"},
                                                      {"", ".local/pipx/venvs"},
                                                      {"JAVA_HOME", ""},
                                                      {"GOROOT", ""},
                                                      {"CUDA_HOME", ""},
                                                      {"VIRTUAL_ENV", ""},
                                                      {"CONDA_PREFIX", ""}}};

constexpr std::array downloads{"/go/pkg/mod",          "/.m2/repository",    "/.m2/wrapper/dists",
                               "/.nuget/packages",     "/.pub-cache/hosted", "/.cache/deno/remote",
                               "/.cache/deno/npm",     "/.cache/zig/p",      "/.cache/node/corepack",
                               "/.cache/ms-playwright"};
constexpr std::array mixed_folders{".local", ".local/share", ".local/state", ".config", ".cache"};
constexpr std::array key_folders{".ssh", ".gnupg", ".aws", ".kube", ".docker"};
constexpr std::array credential_files{"credentials", "credentials.toml", ".npmrc", ".condarc", ".env"};

class ToolchainSearch {
 public:
  explicit ToolchainSearch(const Surroundings& surroundings)
      : around_(surroundings),
        real_home_(resolve_outside(surroundings.home, {}).value_or(surroundings.home)),
        cargo_home_(located("CARGO_HOME", ".cargo")),
        private_(surroundings.private_folders) {
    private_.insert(private_.end(), around_.writable.begin(), around_.writable.end());
    private_.insert(private_.end(), {around_.home, real_home_, "/tmp", "/var/tmp", "/run", "/proc", "/sys",
                                     "/dev", resolve_outside(cargo_home_, {}).value_or(cargo_home_)});
    for (const char* name : mixed_folders) private_.push_back(concat(real_home_, '/', name));
    for (const char* name : key_folders) keys_.push_back(concat(real_home_, '/', name));
  }

  std::vector<workspace::Mount> run() && {
    for (const auto& [name, usual] : installations) show(located(name, usual));
    for (const auto entry : split(variable("PATH"), ':')) {
      if (entry.starts_with('/')) show_programs(normal_path(entry));
    }
    show_cargo_settings();
    // What was downloaded before need not be allowed again. With the whole network, any folder may need to be
    // written.
    if (!around_.network) {
      for (const char* name : {"/registry", "/git"}) show(cargo_home_ + name);
      for (const char* name : downloads) show(around_.home + name);
      show_gradle_downloads();
    }
    std::ranges::sort(found_, {}, &workspace::Mount::path);
    std::vector<workspace::Mount> mounts;
    for (auto& mount : found_) {
      const auto covers = [&](const workspace::Mount& outer) { return lies_in(mount.path, outer.path); };
      if (std::ranges::none_of(mounts, covers)) mounts.push_back(std::move(mount));
    }
    for (const auto& folder : program_folders_) show_link_targets(folder, mounts);
    cover_credentials(mounts);
    return mounts;
  }

 private:
  std::string located(const char* name, std::string_view usual) const {
    if (const auto set = variable(name); set.starts_with('/')) return normal_path(set);
    return usual.empty() ? std::string() : concat(around_.home, '/', usual);
  }

  /// Whether it can now be read.
  bool show(const std::string& path) {
    const auto real = is_present(path) ? resolve_outside(path, around_.writable) : std::nullopt;
    if (!real || lies_in_any(*real, keys_)) return false;
    const auto exposed = [&](const std::string& folder) {
      return lies_in(folder, *real) || lies_in(folder, path);
    };
    if (std::ranges::any_of(private_, exposed)) return false;
    for (const std::string& place : {path, *real}) {
      if (!is_system_path(place)) found_.push_back({workspace::MountKind::read_only, place, *real});
    }
    return true;
  }

  /// Programs in PREFIX/bin need what lies beside that folder, but PREFIX may be anything, such as a home.
  void show_programs(const std::string& folder) {
    if (!show(folder)) return;
    // The system's own folders hold hundreds of links, and none of the user's.
    if ((!is_system_path(folder) || folder == "/usr/local/bin") && !has(program_folders_, folder))
      program_folders_.push_back(folder);
    if (is_system_path(folder) || !folder.ends_with("/bin")) return;
    const std::string prefix = parent_of(folder);
    const auto holds = [&](const char* name) { return is_present(concat(prefix, '/', name)); };
    const bool installed = holds("pyvenv.cfg") || holds("conda-meta") || holds("pkg/tool") ||
                           holds("lib/jvm.cfg") || holds("lib/node_modules") || holds("lib/gcc") ||
                           holds("lib/clang") || holds("Cellar");
    if (prefix == around_.home || (installed && show(prefix))) return;
    for (const char* name : {"/lib", "/lib64", "/libexec", "/include"}) show(prefix + name);
    if (prefix != around_.home + "/.local" && !holds(".git")) show(prefix + "/share");
  }

  /// A link among the programs may lead anywhere. The one executable file is shown, where the link expects
  /// it.
  void show_link_targets(const std::string& folder, std::vector<workspace::Mount>& mounts) const {
    std::error_code fault;
    for (std::filesystem::directory_iterator entry(folder, fault); !fault && entry != end(entry);
         entry.increment(fault)) {
      std::error_code ignored;
      if (!entry->is_symlink(ignored)) continue;
      std::string place = normal_path(read_symlink(entry->path(), ignored).native(), folder);
      const auto meets = [&](const workspace::Mount& other) {
        return lies_in(place, other.path) || lies_in(other.path, place);
      };
      if (is_system_path(place) || std::ranges::any_of(mounts, meets)) continue;
      const auto real = resolve_outside(entry->path().native(), around_.writable);
      struct stat status{};
      if (!real || lies_in_any(*real, keys_) || lies_in_any(*real, around_.private_folders) ||
          ::stat(real->c_str(), &status) != 0 || !S_ISREG(status.st_mode) || (status.st_mode & 0111) == 0)
        continue;
      mounts.push_back({workspace::MountKind::read_only, std::move(place), *real});
    }
  }

  /// Gradle writes locks beside what it has downloaded, so those folders themselves stay writable.
  void show_gradle_downloads() {
    const auto first = found_.size();
    if (show(around_.home + "/.gradle/caches/modules-2") && found_.size() > first) {
      found_.resize(first + 1);
      found_.back().path = concat(around_.home, gradle_downloads, "/modules-2");
    }
    // dists/VERSION/HASH/ holds the unpacked program, and a file that says that it is complete.
    std::error_code fault;
    for (std::filesystem::recursive_directory_iterator entry(around_.home + "/.gradle/wrapper/dists", fault);
         !fault && entry != end(entry); entry.increment(fault)) {
      if (entry.depth() < 2) continue;
      entry.disable_recursion_pending();
      std::error_code ignored;
      if (entry->is_directory(ignored) || entry->path().extension() == ".ok") show(entry->path());
    }
  }

  /// They name the mirror that the downloaded crates came from, and may also hold a token.
  void show_cargo_settings() {
    const std::string path = cargo_home_ + "/config.toml";
    const auto text = read_file(path).map(lower_case);
    if (!text) return;
    const auto mentions = [&](const char* word) { return contains(*text, word); };
    if (std::ranges::none_of(std::array{"token", "secret", "password", "@", "[env"}, mentions)) show(path);
  }

  void cover_credentials(std::vector<workspace::Mount>& mounts) const {
    std::vector<std::string> folders;
    folders.reserve(mounts.size() + 1);
    for (const auto& mount : mounts) folders.push_back(mount.path);
    if (is_system_path(cargo_home_)) folders.push_back(cargo_home_);
    for (const auto& folder : folders) {
      for (const char* name : credential_files) {
        std::string path = concat(folder, '/', name);
        struct stat status{};
        if (::lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & 0111) == 0) {
          mounts.push_back({workspace::MountKind::hidden_file, std::move(path)});
        }
      }
    }
  }

  const Surroundings& around_;
  std::string real_home_;
  std::string cargo_home_;
  std::vector<std::string> private_;
  std::vector<std::string> keys_;
  std::vector<std::string> program_folders_;
  std::vector<workspace::Mount> found_;
};

}  // namespace

std::vector<workspace::Mount> toolchain_mounts(const Surroundings& surroundings) {
  return ToolchainSearch(surroundings).run();
}

}  // namespace tenon::sandbox
