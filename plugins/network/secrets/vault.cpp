#include "vault.hpp"

#include "common/environment.hpp"
#include "common/secret_command.hpp"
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

Result<std::string> from_command(const Json& command, const std::filesystem::path& root) {
  TENON_TRY(words, command.is_string() ? Result<std::vector<std::string>>({"sh", "-c", command})
                                       : decode<std::vector<std::string>>(command));
  return printed_by(std::move(words), root);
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
