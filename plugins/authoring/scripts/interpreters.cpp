#include "interpreters.hpp"

#include "common/confinement.hpp"
#include "common/environment.hpp"
#include "common/version.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon::scripts {
namespace {

/// An agent could put a program into the project, and the probe runs it unconfined.
std::vector<std::string> agents_places(const Instance& instance) {
  const std::string root = instance.root();
  const bool is_a_project = root != "/" && !lies_in("/usr", root) && !lies_in(users_home(), root);
  return is_a_project ? std::vector{root} : std::vector<std::string>();
}

/// As they are named on the PATH, since a shim goes by its name.
std::vector<std::string> programs_named(const Instance& instance, std::string_view name) {
  const std::string folders = concat(environment_variable("PATH"), ':', confinement::system_path);
  std::vector<std::string> found;
  for (const auto folder : split(folders, ':')) {
    auto program = find_program(name, folder);
    if (program && !has(found, *program) && resolve_outside(*program, agents_places(instance)))
      found.push_back(std::move(*program));
  }
  return found;
}

std::string version_mark(const std::string& file) {
  struct stat status{};
  ::stat(file.c_str(), &status);
  return concat(status.st_ino, ' ', status.st_size, ' ', status.st_mtim.tv_sec, '\n');
}

std::optional<Interpreter> examine(const Instance& instance, const InterpreterKind& kind,
                                   const std::string& program, bool afresh) {
  const auto memo = instance.cache_folder() / concat("interpreters/", fnv1a(program));
  const auto marks = [&](const Interpreter& it) { return version_mark(program) + version_mark(it.program); };
  if (const auto kept =
          afresh ? Json()
                 : read_file(memo).and_then([](const auto& it) { return parse_json(it); }).value_or(Json());
      kept.is_object()) {
    if (auto known = decode<Interpreter>(kept); known && text_of(kept, "marks") == marks(*known))
      return *known;
  }
  // In the root folder, no file of a project's chooses the version.
  Launch launch{.arguments = {program}, .environment = current_environment(), .folder = "/"};
  launch.arguments.insert(launch.arguments.end(), kind.probe.begin(), kind.probe.end());
  std::erase_if(launch.environment, [](const std::string& it) { return it.starts_with("NODE_OPTIONS="); });
  const auto ran = run_process(std::move(launch), {.timeout = std::chrono::seconds(20)});
  const auto found =
      ran.and_then([](const Finished& it) { return parse_json(it.out); }).and_then(decode<Interpreter>);
  if (!found || !resolve_outside(found->program, agents_places(instance))) return std::nullopt;
  Json record = encode(*found);
  record["marks"] = marks(*found);
  std::ignore = replace_file(memo, dump(record), {.durable = false});
  return *found;
}

}  // namespace

std::vector<std::string> Interpreter::files() const {
  std::vector<std::string> paths{program};
  if (prefix != "/" && prefix != "/usr")
    paths.insert(paths.end(), {prefix + "/lib", prefix + "/lib64", prefix + "/ssl"});
  std::erase_if(paths, [](const std::string& path) { return ::access(path.c_str(), F_OK) != 0; });
  return paths;
}

Result<Interpreter> find_interpreter(const Instance& instance, const InterpreterKind& kind,
                                     std::string_view range) {
  std::vector<std::string> others;
  // A version manager may lead elsewhere by now.
  for (const bool afresh : {false, true}) {
    for (const std::string& program : programs_named(instance, kind.program)) {
      auto found = examine(instance, kind, program, afresh);
      const auto version = found ? Version::parse(found->version) : std::nullopt;
      if (!version) continue;
      if (in_range(*version, kind.supported) == true && (range.empty() || in_range(*version, range) != false))
        return std::move(*found);
      if (const auto it = concat(found->program, " is ", found->version); !has(others, it))
        others.push_back(it);
    }
  }
  return fail(
      Code::unavailable,
      concat("it needs ", kind.name, ' ', kind.supported, range.empty() ? "" : " and ", range, ", but ",
             others.empty() ? concat(kind.program, " is not installed") : join(others, ", and ")),
      concat("Install such a version, and put its ", kind.program,
             " on the PATH. On Debian, that is `apt install ", kind.package, "`."));
}

std::optional<std::string> find_users_program(const Instance& instance, std::string_view name) {
  const auto found = programs_named(instance, name);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

}  // namespace tenon::scripts
