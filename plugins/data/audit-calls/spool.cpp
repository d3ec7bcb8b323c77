#include "spool.hpp"

#include <sys/file.h>

namespace tenon::audit {
namespace {

/// Writers append to this one under a shared lock. To drain it, it is renamed, and then locked alone.
constexpr const char* open_name = "/open";
/// While the database is away, files of this size pile up.
constexpr std::size_t largest_file = std::size_t{4} << 20;

void close_file(const std::string& folder) {
  ::rename((folder + open_name).c_str(), concat(folder, "/closed-", random_token()).c_str());
}

Result<> drain_file(const std::string& path, const std::function<Result<>(std::string_view)>& take) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return {};
  struct stat status{};
  if (!file || ::flock(file.get(), LOCK_EX) != 0 || ::fstat(file.get(), &status) != 0)
    return fail(system_error("read", path));
  if (status.st_nlink == 0) return {};
  TENON_CHECK(read_all(file.get(), path).and_then(take));
  ::unlink(path.c_str());
  return {};
}

}  // namespace

Result<std::size_t> Spool::append(std::string_view line) const {
  const std::string path = folder_ + open_name;
  for (bool made = false;;) {
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    if (std::error_code fault; !file && errno == ENOENT && !std::exchange(made, true)) {
      std::filesystem::create_directories(folder_, fault);
      if (fault) return fail(system_error("create", folder_, fault.value()));
      continue;
    }
    struct stat status{};
    const bool locked =
        file && ::flock(file.get(), LOCK_SH | LOCK_NB) == 0 && ::fstat(file.get(), &status) == 0;
    if (!locked && errno != EWOULDBLOCK) return fail(system_error("write", path));
    if (!locked || status.st_nlink == 0) continue;  // It was closed in between.
    // The line before may be cut short by a full disk.
    TENON_CHECK(write_all(file.get(), concat('\n', line), path));
    const std::size_t size = static_cast<std::size_t>(status.st_size) + line.size();
    if (size > largest_file) close_file(folder_);
    return size;
  }
}

Result<> Spool::drain(const std::function<Result<>(std::string_view)>& take) const {
  close_file(folder_);
  std::error_code fault;
  for (std::filesystem::directory_iterator it(folder_, fault), end; !fault && it != end;
       it.increment(fault)) {
    if (it->path().filename().native().starts_with("closed-")) TENON_CHECK(drain_file(it->path(), take));
  }
  if (fault && fault != std::errc::no_such_file_or_directory)
    return fail(system_error("list", folder_, fault.value()));
  return {};
}

}  // namespace tenon::audit
