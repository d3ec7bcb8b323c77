#include "vault.hpp"

#include "common/environment.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/support/process.hpp"

namespace tenon::secrets {
namespace {

Result<std::string> from_file(const std::string& written, const std::filesystem::path& root) {
  const std::string path = with_home(written);
  if (!path.starts_with('/'))
    return fail(Code::validation, concat("its file ", path, " is no absolute path"),
                "Start the path with / or ~/.");
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return fail(system_error("read", path));
  if ((status.st_mode & 077) != 0)
    return fail(Code::validation, concat("others may read its file ", path),
                concat("Run `chmod 600 ", path, "`."));
  // An agent could read it there, or put a link to another file in its place.
  if (root != "/" && root != users_home() && !resolve_outside(path, {root}))
    return fail(Code::validation, concat("its file ", path, " lies in the project"),
                "Keep it outside the project.");
  return read_text(path);
}

/// It runs unconfined, so nothing of the project's may steer it.
Result<std::string> from_command(const Json& command, const std::filesystem::path& root) {
  TENON_TRY(words, command.is_string() ? Result<std::vector<std::string>>({"sh", "-c", command})
                                       : decode<std::vector<std::string>>(command));
  const std::string path = environment_variable("PATH");
  auto folders = split(path, ':');
  std::erase_if(folders, [&](std::string_view it) {
    return !it.starts_with('/') || (root != "/" && root != users_home() && lies_in(it, root.native()));
  });
  auto environment = current_environment();
  std::erase_if(environment, [](const std::string& it) { return it.starts_with("PATH="); });
  environment.push_back("PATH=" + join(folders, ":"));
  if (!words[0].starts_with('/')) {
    const auto found = find_program(words[0], join(folders, ":"));
    if (!found)
      return fail(Code::not_found, concat("its command ", words[0], " is not installed"), "Install it.");
    words[0] = *found;
  }
  TENON_TRY(done, run_process({.arguments = words, .environment = environment, .folder = users_home()},
                              {.timeout = std::chrono::minutes(2), .output_limit = 2 * most_bytes}));
  if (done.status == 0) return std::move(done.out);
  // What it printed may hold the value.
  return fail(
      Code::unavailable,
      done.timed_out ? "its command took over two minutes" : concat("its command exited with ", done.status),
      "The user can run that command by hand, to see why.");
}

}  // namespace

Result<> Vault::open(const Instance& instance) {
  TENON_TRY(sources, instance.settings<Sources>("secrets"));
  sources_ = std::move(sources);
  for (const auto& [name, source] : sources_) {
    if (source.count() != 1)
      return fail(Code::validation, concat("secrets.", name, " needs one source"),
                  "Give it one of env, command and file.");
    if (!source.command) std::ignore = value_of(name, instance);
  }
  return {};
}

Result<std::string> Vault::value_of(const std::string& name, const Instance& instance) {
  const Source& source = sources_.at(name);
  std::unique_lock lock(mutex_, std::defer_lock);
  if (source.command) lock.lock();
  if (source.command && printed_.contains(name)) return printed_.at(name);
  auto value = (source.env    ? Result<std::string>(environment_variable(*source.env))
                : source.file ? from_file(*source.file, instance.root())
                              : from_command(*source.command, instance.root()))
                   .and_then(checked_value);
  if (!value)
    return fail(Code::unavailable, concat("the secret ", name, " cannot be used: ", value.error().message),
                value.error().hint);
  TENON_CHECK(instance.use(host::mask, {*value}));
  if (source.command) printed_[name] = *value;
  return value;
}

}  // namespace tenon::secrets
