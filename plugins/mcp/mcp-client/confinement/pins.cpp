#include "confinement/pins.hpp"

#include <sys/file.h>

#include "common/package_runs.hpp"
#include "tenon/support/file.hpp"
#include "tool_catalog.hpp"

namespace tenon::mcp {
namespace {

namespace fs = std::filesystem;

struct Runner {
  bool is_npm = false;
  /// For the installer: options, and then packages.
  std::vector<std::string> wanted;
  /// Empty where npm's package names it.
  std::string program;
  std::vector<std::string> arguments;
};

struct Pin {
  std::string program;
  std::vector<std::string> versions;
  static constexpr auto fields =
      tenon::fields(field("program", &Pin::program), field("versions", &Pin::versions));
};

/// It gives nothing for an option that it does not know, or for code from a folder.
std::optional<Runner> runner_in(std::span<const std::string> words) {
  const std::string tool = fs::path(words.front()).filename();
  Runner runner{tool == "npx"};
  if (!runner.is_npm && tool != "uvx") return std::nullopt;
  std::vector<std::string> packages;
  for (words = words.subspan(1); !words.empty() && words.front().starts_with('-'); words = words.subspan(1)) {
    const std::string flag = words.front().substr(0, words.front().find('='));
    if (has(std::array{"-y", "--yes", "-q", "--quiet", "--silent", "--prefer-online", "--refresh", "--"},
            flag))
      continue;
    const bool names_package = runner.is_npm ? flag == "-p" || flag == "--package" : flag == "--from";
    const bool is_passed =
        !runner.is_npm && has(std::array{"--with", "-w", "--python", "-p", "--prerelease"}, flag);
    if ((!names_package && !is_passed) || words.size() < 2) return std::nullopt;
    const std::string value =
        flag == words.front() ? (words = words.subspan(1)).front() : words.front().substr(flag.size() + 1);
    names_package ? packages.push_back(value)
                  : void(runner.wanted.insert(runner.wanted.end(), {flag, value}));
  }
  if (words.empty()) return std::nullopt;
  if (!packages.empty() || !runner.is_npm)
    runner.program = words.front().substr(0, words.front().find_first_of("@=<>[~"));
  if (packages.empty()) packages.push_back(words.front());
  if (std::ranges::any_of(
          packages, [](const std::string& it) { return it.empty() || has(std::string_view("./-~"), it[0]); }))
    return std::nullopt;
  runner.wanted.insert(runner.wanted.end(), packages.begin(), packages.end());
  runner.arguments.assign(words.begin() + 1, words.end());
  return runner;
}

fs::path folder_of(const Runner& runner, const fs::path& own_folder) {
  return own_folder / pins_folder / short_digest(join(runner.wanted, "\n"));
}

Json json_in(const fs::path& file) {
  return read_file(file).and_then([](const std::string& text) { return parse_json(text); }).value_or(Json());
}

/// As npx chooses: the package's only program, or the one of its name.
Pin read_npm_pin(const Runner& runner, const fs::path& files) {
  Pin pin{runner.program};
  const Json top = json_in(files / "package.json");
  for (const auto& [name, range] : member(top, "dependencies").items()) {
    const Json package = json_in(files / "node_modules" / name / "package.json");
    pin.versions.push_back(concat(name, '@', text_of(package, "version")));
    const Json& programs = member(package, "bin");
    const std::string own = fs::path(name).filename();
    if (pin.program.empty())
      pin.program =
          programs.is_object() && !programs.empty() && !programs.contains(own) ? programs.begin().key() : own;
  }
  pin.program = files / "node_modules/.bin" / fs::path(pin.program).filename();
  return pin;
}

Pin read_uv_pin(const Runner& runner, const fs::path& files) {
  Pin pin{files / "bin" / fs::path(runner.program).filename()};
  const std::string listing = read_file(files / "listing").value_or("");
  if (const auto words = split(split(listing, '\n').front(), ' '); words.size() > 1)
    pin.versions.push_back(concat(words[0], '@', trim(words[1], "v")));
  return pin;
}

Result<Pin> install(const Runner& runner, const std::string& name, const fs::path& files, bool runs_nothing,
                    const Link& link) {
  std::error_code ignored;
  fs::remove_all(files, ignored);
  fs::create_directories(files / "scratch", ignored);
  sandbox::Apart installer{.name = name, .folder = files, .writable = {files}};
  installer.environment = {{"TMPDIR", files / "scratch"},
                           {"npm_config_cache", files / "scratch"},
                           {"UV_CACHE_DIR", files / "scratch"},
                           {"UV_TOOL_DIR", files / "tools"},
                           {"UV_TOOL_BIN_DIR", files / "bin"},
                           {"UV_PYTHON_INSTALL_DIR", files / "python"},
                           {"UV_NATIVE_TLS", "1"},
                           {"UV_COMPILE_BYTECODE", "1"}};
  if (runs_nothing)
    installer.environment.insert({{"npm_config_ignore_scripts", "true"}, {"UV_NO_BUILD", "1"}});
  installer.arguments = {
      "sh", "-c",
      runner.is_npm ? R"(npm install --prefix . --save-exact --no-audit --no-fund --loglevel=error -- "$@")"
                    : R"(uv tool install --quiet "$@" && uv tool list >listing)",
      "sh"};
  installer.arguments.insert(installer.arguments.end(), runner.wanted.begin(), runner.wanted.end());
  const auto installed = scripts::install_apart(link, std::move(installer));
  fs::remove_all(files / "scratch", ignored);
  if (!installed)
    return fail(Code::not_found,
                concat("cannot install ", runner.wanted.back(), ": ", installed.error().message),
                installed.error().hint);
  return runner.is_npm ? read_npm_pin(runner, files) : read_uv_pin(runner, files);
}

}  // namespace

Result<> use_pinned_packages(sandbox::Apart& program, const fs::path& own_folder, const fs::path& trial,
                             const Link& link) {
  const auto runner = runner_in(program.arguments);
  if (!runner) return {};
  // npx takes the project's own package before the registry's.
  std::error_code absent;
  if (runner->is_npm &&
      fs::exists(fs::path(program.folder) / "node_modules/.bin" / runner->wanted.back(), absent))
    return {};
  const bool is_tried = !trial.empty() && !fs::exists(folder_of(*runner, own_folder) / "pin.json", absent);
  const fs::path folder = folder_of(*runner, is_tried ? trial : own_folder);
  fs::create_directories(folder, absent);
  const Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  ::flock(lock.get(), LOCK_EX);
  auto pin = decode<Pin>(json_in(folder / "pin.json"));
  if (!pin) {
    if (!is_tried)
      link.log_warning("installing ", runner->wanted.back(), " for the MCP server '", program.name,
                       "', once");
    pin = install(*runner, program.name, folder / "files", is_tried, link);
    TENON_CHECK(pin);
    if (!is_tried) ::syncfs(lock.get());
    TENON_CHECK(replace_file(folder / "pin.json", dump(encode(*pin))));
  }
  program.arguments = {pin->program};
  program.arguments.insert(program.arguments.end(), runner->arguments.begin(), runner->arguments.end());
  // Some keep their data beside their code.
  program.writable.push_back(folder / "files");
  return {};
}

std::vector<std::string> pinned_versions(const std::vector<std::string>& words, const fs::path& own_folder) {
  const auto runner = runner_in(words);
  return runner ? member_as<std::vector<std::string>>(json_in(folder_of(*runner, own_folder) / "pin.json"),
                                                      "versions")
                : std::vector<std::string>();
}

}  // namespace tenon::mcp
