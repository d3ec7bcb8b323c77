// A server that runs with the user's rights.
#include "common/environment.hpp"
#include "transports/child.hpp"

namespace tenon::mcp {
namespace {

/// The user's keys are not the server's business.
std::vector<std::string> environment_for(const ServerEntry& entry) {
  auto variables = entry.env;
  for (const char* name :
       {"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"}) {
    if (const char* value = std::getenv(name)) variables.emplace(name, value);
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(concat(name, '=', value));
  return entries;
}

Result<std::string> program_of(const ServerEntry& entry, const std::string& root) {
  if (contains(entry.command, "/")) {
    std::string path = std::filesystem::path(entry.cwd) / entry.command;
    if (::access(path.c_str(), X_OK) != 0) return fail(system_error("start", path));
    return path;
  }
  const std::string path =
      entry.env.contains("PATH") ? entry.env.at("PATH") : environment_variable("PATH", "/usr/bin:/bin");
  if (auto found = find_program_outside(entry.command, path, root)) return std::move(*found);
  return fail(Code::not_found, concat("cannot start, as no program '", entry.command, "' is on PATH"),
              "Install it. For one within the project, give its path.");
}

class PlainChild final : public Child {
 public:
  PlainChild(Process process, Descriptor lifeline)
      : process_(std::move(process)), lifeline_(std::move(lifeline)) {}

  int ended() const override { return process_.descriptor(); }

  std::string stop() override {
    using namespace std::chrono_literals;
    process_.signal(SIGTERM);
    ends_within(1s);
    lifeline_.close();
    if (!ends_within(5s)) process_.signal(SIGKILL);
    return concat("exited with status ", process_.wait());
  }

 private:
  Process process_;
  Descriptor lifeline_;  ///< See helpers/keeper.cpp.
};

}  // namespace

Result<std::unique_ptr<Child>> spawn_plain(const Instance& instance, const ServerEntry& entry,
                                           Streams streams) {
  TENON_TRY(program, program_of(entry, instance.root()));
  TENON_TRY(life, make_pipe());
  Launch launch{{instance.folder() / "keeper", program},
                environment_for(entry),
                {streams[0].get(), streams[1].get(), streams[2].get(), life.reader.get()},
                entry.cwd};
  launch.arguments.insert(launch.arguments.end(), entry.args.begin(), entry.args.end());
  if (::access(entry.cwd.c_str(), X_OK) != 0) return fail(system_error("start in", entry.cwd));
  TENON_TRY(process, Process::start(launch));
  return std::make_unique<PlainChild>(std::move(process), std::move(life.writer));
}

}  // namespace tenon::mcp
