// Scripts in Python. pip takes only wheels, so no package's code runs while it is installed.
#include "environments.hpp"
#include "language.hpp"
#include "python_needs.hpp"

namespace tenon::scripts {
namespace {

constexpr const char* python_lock_name = "requirements.lock";

struct Python {
  PythonNeeds needs;
  Interpreter interpreter;

  /// The first line of a lock, which tells what it was made from.
  std::string heading() const { return concat("# Written by Tenon for ", dump(needs.dependencies), '\n'); }
};

Result<Python> python_for(const Script& script, const Instance& instance) {
  const InterpreterKind kind{
      "Python",
      "python3",
      ">=3.10",
      {"-I", "-c",
       "import json,os,sys,sysconfig as c;print(json.dumps(dict(program=os.path.realpath(sys.executable),"
       "prefix=os.path.realpath(sys.base_prefix),version='%d.%d.%d'%sys.version_info[:3],"
       "binaryForm=c.get_config_var('SOABI'))))"},
      "python3"};
  TENON_TRY(text, read_text(script.entry));
  TENON_TRY(needs, python_needs(text, read_text(script.folder / "pyproject.toml").value_or("")));
  TENON_TRY(interpreter, find_interpreter(instance, kind, needs.range));
  return Python{std::move(needs), std::move(interpreter)};
}

Result<std::string> install_wheels(const Script& script, const Python& python, Call& call) {
  const auto lock = read_text(script.folder / python_lock_name);
  if (!lock) return fail(Code::validation, "its dependencies are not locked", "Build the module again.");
  TENON_CHECK(check_python_lock(*lock));
  const std::string pins = lock->substr(std::min(lock->size(), lock->find('\n')));
  return call.state<Environments>().get(
      python.interpreter, pins, call, [&](const Workshop& workshop) -> Result<> {
        TENON_CHECK(workshop.write(python_lock_name, pins));
        return workshop.run("install its dependencies", {"-I", script.sdk / "packages.py", "install"},
                            {script.sdk});
      });
}

}  // namespace

Result<builds::Launch> launch_python(const Script& script, Call& call) {
  TENON_TRY(python, python_for(script, call.instance()));
  TENON_TRY(packages, python.needs.dependencies.empty() ? "" : install_wheels(script, python, call));
  // Without the user's site and variables, it sees only the standard library and its own packages.
  builds::Launch launch{{python.interpreter.program, "-I", "-S", "-u", "-X", "utf8", script.sdk / "start.py",
                         script.entry, packages},
                        {},
                        python.interpreter.files()};
  launch.readable.push_back(script.sdk);
  if (!packages.empty()) launch.readable.push_back(packages);
  return launch;
}

Result<> complete_python(const Script& script, const fs::path& earlier, Call& call) {
  TENON_TRY(python, python_for(script, call.instance()));
  if (python.needs.dependencies.empty()) return {};
  const fs::path lock = script.folder / python_lock_name;
  for (const fs::path& kept : {lock, earlier / python_lock_name}) {
    if (const auto text = read_text(kept); text && text->starts_with(python.heading()))
      return replace_file(lock, *text, {.durable = false});
  }
  call.emit({{"type", "progress"}, {"message", concat("Locking ", join(python.needs.dependencies, ", "))}});
  TENON_TRY(workshop, Workshop::open(python.interpreter, call));
  std::vector<std::string> arguments{"-I", script.sdk / "packages.py", "lock"};
  arguments.insert(arguments.end(), python.needs.dependencies.begin(), python.needs.dependencies.end());
  TENON_CHECK(workshop->run("lock its dependencies", std::move(arguments), {script.sdk}));
  TENON_TRY(pins, read_text(workshop->path() / python_lock_name));
  return replace_file(lock, python.heading() + pins, {.durable = false});
}

}  // namespace tenon::scripts
