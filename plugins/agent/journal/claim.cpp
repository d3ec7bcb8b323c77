#include "journal/claim.hpp"

namespace tenon::agent {
namespace {

/// Each name has one byte of one file, which stays empty. FNV-1a is the same in every build.
struct flock byte_of(std::string_view name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(hash >> 2), .l_len = 1};
}

}  // namespace

Result<Claim> Claim::take(const Instance& instance, const std::string& run, const std::string& thread) {
  std::error_code ignored;
  std::filesystem::create_directories(instance.state_folder(), ignored);
  const std::string path = instance.state_folder() / "claims";
  Claim claim;
  claim.file_ = Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!claim.file_) return fail(system_error("open", path));
  for (const auto& name : {"thread " + thread, "run " + run}) {
    if (auto byte = byte_of(name); ::fcntl(claim.file_.get(), F_OFD_SETLK, &byte) == 0) continue;
    if (errno != EAGAIN && errno != EACCES) return fail(system_error("lock", path));
    return fail(Code::conflict, concat("a run of thread ", thread, " is going on"),
                "Wait for it, or stop it with `tenon history abort`.");
  }
  return claim;
}

bool Claim::is_held(const Instance& instance, const std::string& run) {
  const Descriptor file(::open((instance.state_folder() / "claims").c_str(), O_RDONLY | O_CLOEXEC));
  auto byte = byte_of("run " + run);
  return file && ::fcntl(file.get(), F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
}

}  // namespace tenon::agent
