#include "own_key.hpp"

#include <sys/file.h>

#include "tenon/support/file.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon::mcp {

Result<OwnKey> own_key(const Instance& instance) {
  const auto folder = instance.state_folder() / "keys";
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  // Two servers that start together must agree.
  const Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || ::flock(lock.get(), LOCK_EX) != 0) {
    return fail(Code::unavailable, system_error("keep a key in", folder.native()).message,
                "Set TENON_HOME to a folder that can be written, or pass --require-key.");
  }
  OwnKey key{concat("tenon_mcp_", random_token(), random_token(), random_token(), random_token()),
             folder / concat(fnv1a(instance.root().native()))};
  struct stat status{};
  const bool is_private =
      ::stat(key.file.c_str(), &status) == 0 && status.st_uid == ::geteuid() && (status.st_mode & 077) == 0;
  const std::string kept(trim(is_private ? read_file(key.file).value_or("") : ""));
  if (kept.size() == key.secret.size()) return OwnKey{kept, key.file};
  TENON_CHECK(replace_file(key.file, key.secret + '\n', {.mode = 0600}));
  return key;
}

}  // namespace tenon::mcp
