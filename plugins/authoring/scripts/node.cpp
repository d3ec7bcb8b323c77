// Scripts in TypeScript and JavaScript. npm runs neither scripts nor git, so no package's code runs while it
// is installed.
#include "common/digest.hpp"
#include "common/version.hpp"
#include "confined_run.hpp"
#include "environments.hpp"
#include "language.hpp"

namespace tenon::scripts {
namespace {

constexpr const char* node_lock_name = "package-lock.json";
constexpr std::array dependency_keys{"dependencies", "optionalDependencies"};

struct Node {
  /// Of its package.json, only what it needs to run.
  Json package = Json::object();
  Interpreter interpreter;
};

Result<Json> read_json(const fs::path& file) {
  TENON_TRY(text, read_text(file));
  return parse_json(text, file.filename().native());
}

Result<Node> node_for(const Script& script, const Instance& instance) {
  const InterpreterKind kind{
      "Node.js",
      "node",
      ">=18.19",
      {"-p",
       "JSON.stringify({program:process.execPath,prefix:path.resolve(process.execPath,'../..'),"
       "version:process.versions.node,binaryForm:`node ${process.versions.modules} ${process.arch}`,"
       "stripsTypes:'stripTypeScriptTypes' in require('module')})"},
      "nodejs npm"};
  auto given = read_json(script.folder / "package.json");
  if (!given && given.error().code == Code::not_found) given = Json::object();
  TENON_CHECK(given);
  Node node;
  for (const char* key : dependency_keys) {
    for (const auto& [name, wanted] : member(*given, key).items()) {
      // The SDK comes with Tenon.
      if (name == "tenon") continue;
      const std::string range = wanted.is_string() ? wanted.get<std::string>() : ":";
      if (!range.starts_with("npm:") &&
          (range.find_first_of(":/") != std::string::npos || range.starts_with('.'))) {
        return fail(Code::validation, concat("its dependency ", dump(name), " is no package of a registry"),
                    "Name a published version, or copy its code into the module's folder.");
      }
      node.package[key][name] = range;
    }
  }
  if (!node.package.empty() && given->contains("overrides"))
    node.package["overrides"] = (*given)["overrides"];
  TENON_TRY(interpreter, find_interpreter(instance, kind, text_of(member(*given, "engines"), "node")));
  node.interpreter = std::move(interpreter);
  return node;
}

Result<> run_npm(const Workshop& workshop, const Node& node, std::string_view what,
                 std::vector<std::string> arguments, const Instance& instance) {
  std::error_code absent;
  fs::path npm = fs::canonical(fs::path(node.interpreter.program).parent_path() / "npm", absent);
  if (absent) npm = fs::canonical(find_users_program(instance, "npm").value_or(""), absent);
  if (absent)
    return fail(Code::unavailable, "it has dependencies, and npm is not installed",
                "Install it: `apt install npm`.");
  arguments.insert(arguments.begin(), npm);
  arguments.insert(arguments.end(),
                   {"--prefix=packages", "--cache=scratch", "--ignore-scripts", "--git=false", "--no-audit",
                    "--no-fund", "--no-update-notifier", "--fetch-retries=1", "--loglevel=error"});
  return workshop.run(what, std::move(arguments), {npm.parent_path().parent_path()});
}

/// A lock may come from anyone. Without its addresses, each package comes from the user's own registry.
Result<Json> checked_lock(Json lock) {
  for (auto& [place, entry] : lock["packages"].items()) {
    if (place.empty() || is_true(entry, "inBundle")) continue;
    if (!place.starts_with("node_modules/") || contains(place, "..") ||
        !Version::parse(text_of(entry, "version")) || text_of(entry, "integrity").empty()) {
      return fail(Code::validation,
                  concat("in its ", node_lock_name, ", ", dump(place), " is no package of a registry"),
                  "Depend on published versions alone, and build the module again.");
    }
    entry.erase("resolved");
  }
  return Json{{"lockfileVersion", 3}, {"packages", std::move(lock["packages"])}};
}

Result<std::string> install_packages(const Node& node, const fs::path& lock_file, Call& call) {
  auto given = read_json(lock_file);
  if (!given || !member(*given, "packages").is_object())
    return fail(Code::validation, "its dependencies are not locked", "Build the module again.");
  TENON_TRY(lock, checked_lock(std::move(*given)));
  return call.state<Environments>().get(
      node.interpreter, dump(lock), call, [&](const Workshop& workshop) -> Result<> {
        TENON_CHECK(workshop.write("packages/package.json", dump(node.package)));
        TENON_CHECK(workshop.write("packages/package-lock.json", dump(lock)));
        return run_npm(workshop, node, "install its dependencies", {"ci"}, call.instance());
      });
}

Result<> lock_packages(const Script& script, const Node& node, const fs::path& earlier, Call& call) {
  const fs::path file = script.folder / node_lock_name;
  const Json own = read_json(file).value_or(Json());
  const Json last = read_json(earlier / node_lock_name).value_or(Json());
  const std::string made_from = sha256_hex(dump(Json::array({node.package, own})));
  if (text_of(last, "madeFrom") == made_from) return replace_file(file, dump(last, 2), {.durable = false});

  call.emit({{"type", "progress"}, {"message", "Locking the dependencies in package.json"}});
  TENON_TRY(workshop, Workshop::open(node.interpreter, call));
  TENON_CHECK(workshop->write("packages/package.json", dump(node.package)));
  // npm keeps the versions in the author's own lock, or else in the last one.
  if (const Json& known = own.is_object() ? own : last; known.is_object())
    TENON_CHECK(workshop->write("packages/package-lock.json", dump(known)));
  TENON_CHECK(run_npm(*workshop, node, "lock its dependencies",
                      {"install", "--package-lock-only", "--lockfile-version=3"}, call.instance()));
  TENON_TRY(lock, read_json(workshop->path() / "packages" / node_lock_name).and_then(checked_lock));
  lock["madeFrom"] = made_from;
  return replace_file(file, dump(lock, 2), {.durable = false});
}

bool has_typescript(const fs::path& folder) {
  std::error_code fault;
  return std::ranges::any_of(fs::recursive_directory_iterator(folder, fault),
                             [](const fs::directory_entry& it) {
                               return it.path().extension() == ".ts" || it.path().extension() == ".mts";
                             });
}

/// Each file gets a twin without its types, so that a bundle runs on a Node that could not remove them.
Result<> strip_types(const Script& script, const Node& node, Call& call) {
  builds::Launch launch{{node.interpreter.program, "--no-warnings", script.sdk / "strip.js", script.folder},
                        {},
                        node.interpreter.files()};
  launch.readable.push_back(script.sdk);
  if (!node.interpreter.strips_types) {
    // This is the package that later versions of Node have built in.
    TENON_TRY(package, read_json(script.sdk / "stripper/package.json"));
    TENON_TRY(stripper,
              install_packages({package, node.interpreter}, script.sdk / "stripper" / node_lock_name, call));
    launch.command.push_back(launch.readable.emplace_back(stripper));
  }
  TENON_TRY(ran, run_confined(launch, {.folder = script.folder, .writes = true}, call));
  if (ran.status == 0) return {};
  return fail(Code::validation, std::string(trim(ran.err)),
              "Correct that. Only syntax whose types can be erased works, so no enum.");
}

}  // namespace

Result<builds::Launch> launch_node(const Script& script, Call& call) {
  TENON_TRY(node, node_for(script, call.instance()));
  TENON_TRY(packages,
            node.package.empty() ? "" : install_packages(node, script.folder / node_lock_name, call));
  builds::Launch launch{
      {node.interpreter.program, script.sdk / "start.js", script.folder, script.entry, packages},
      {},
      node.interpreter.files()};
  launch.readable.push_back(script.sdk);
  if (!packages.empty()) launch.readable.push_back(packages);
  return launch;
}

Result<> complete_node(const Script& script, const fs::path& earlier, Call& call) {
  TENON_TRY(node, node_for(script, call.instance()));
  if (!node.package.empty()) TENON_CHECK(lock_packages(script, node, earlier, call));
  return has_typescript(script.folder) ? strip_types(script, node, call) : Result<>();
}

}  // namespace tenon::scripts
