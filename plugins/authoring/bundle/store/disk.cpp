#include "store/disk.hpp"

#include <poll.h>
#include <sys/file.h>

namespace tenon::bundle {

Result<> make_folders(const fs::path& folder) {
  std::error_code fault;
  fs::create_directories(folder, fault);
  if (fault) return fail(system_error("create", folder.native(), fault.value()));
  return {};
}

Result<> flush_folder(const fs::path& folder) {
  const Descriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Some file systems cannot flush a folder, and say so with EINVAL.
  if (!opened || (::fsync(opened.get()) != 0 && errno != EINVAL))
    return fail(system_error("write", folder.native()));
  return {};
}

Result<> flush_disk(const fs::path& folder) {
  const Descriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!opened || ::syncfs(opened.get()) != 0) return fail(system_error("write", folder.native()));
  return {};
}

Result<> move_path(const fs::path& from, const fs::path& to, unsigned flags) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) != 0)
    return fail(system_error("write", to.native()));
  return flush_folder(to.parent_path());
}

Result<> make_link(const fs::path& link, const fs::path& target) {
  if (::symlink(target.c_str(), link.c_str()) != 0) return fail(system_error("create", link.native()));
  return {};
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code fault;
  for (fs::directory_iterator it(folder, fault), end; !fault && it != end; it.increment(fault))
    names.push_back(it->path().filename());
  std::ranges::sort(names);
  return names;
}

void remove_tree(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

Result<Descriptor> take_turn(const Call& call) {
  const auto file = bundles_folder(call.instance()) / "lock";
  TENON_CHECK(make_folders(file.parent_path()));
  Descriptor lock(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock) return fail(system_error("write", file.native()));
  // A blocking flock could not be cancelled.
  for (bool told = false; ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0; told = true) {
    if (errno != EWOULDBLOCK) return fail(system_error("lock", file.native()));
    if (!told) call.emit({{"type", "progress"}, {"message", "Waiting for another `tenon bundle` to end"}});
    TENON_CHECK(call.proceed());
    ::poll(nullptr, 0, 20);
  }
  return lock;
}

}  // namespace tenon::bundle
