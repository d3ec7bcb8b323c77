#include "confinement/grants.hpp"

#include <sys/file.h>

#include "common/digest.hpp"
#include "common/skill_files.hpp"
#include "tenon/support/file.hpp"

namespace tenon::mcp {

Grants::Grants(const Instance& instance, const std::string& name, const ServerEntry& entry) {
  std::error_code ignored;
  // A repository's server is that repository's, whatever it is called.
  const std::string origin = instance.source_of(concat("mcpServers.", name, ".command")).origin;
  const std::string owner = entry.module.value_or(
      concat(origin.substr(0, origin.rfind(':')), '\n', entry.command, entry.url, dump(entry.args)));
  // No plugin may find a name that leads to another's grants and data.
  folder_ = std::filesystem::weakly_canonical(instance.state_folder(), ignored) / "servers" /
            concat(skills::as_slug(name), '-', sha256_hex(concat(name, '\n', owner)).substr(0, 32));
}

Permissions Grants::read() const {
  return read_file(folder_ / "grants.json")
      .and_then([](const std::string& text) { return parse_json(text); })
      .and_then(decode<Permissions>)
      .value_or(Permissions());
}

Result<> Grants::add(const Permissions& more) const {
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  const Descriptor lock(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  ::flock(lock.get(), LOCK_EX);
  Permissions all = read();
  add_to(all, more);
  return replace_file(folder_ / "grants.json", dump(encode(all), 2) + '\n', {.mode = 0600});
}

Result<> Grants::forget() const {
  const auto file = folder_ / "grants.json";
  return ::unlink(file.c_str()) == 0 || errno == ENOENT ? Result<>()
                                                        : fail(system_error("remove", file.native()));
}

void add_to(Permissions& permissions, const Permissions& more) {
  for (const auto list :
       {&Permissions::read, &Permissions::write, &Permissions::network, &Permissions::environment}) {
    for (const std::string& item : more.*list) {
      if (!has(permissions.*list, item)) (permissions.*list).push_back(item);
    }
  }
}

}  // namespace tenon::mcp
