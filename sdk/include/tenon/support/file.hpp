// Reading a file whole, and replacing one atomically.
#pragma once

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "tenon/error.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/hex.hpp"
#include "tenon/support/text.hpp"

namespace tenon {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    other.close();
    return *this;
  }
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  void close() {
    if (number_ >= 0) ::close(release());
  }

 private:
  int number_ = -1;
};

/// "cannot ACTION SUBJECT: CAUSE", with the code and the fix that the errno value calls for.
inline Error system_error(std::string_view action, std::string_view subject, int number = errno) {
  Error error{Code::unavailable,
              concat("cannot ", action, ' ', subject, ": ", std::generic_category().message(number))};
  const auto classify = [&](Code code, const char* hint) {
    error.code = code;
    error.hint = hint;
  };
  if (number == ENOENT || number == ENOTDIR) classify(Code::not_found, "Check the path.");
  if (number == EACCES || number == EPERM) classify(Code::forbidden, "Check its owner and permissions.");
  if (number == EROFS) classify(Code::read_only, "Use a place that can be written.");
  if (number == EEXIST || number == ENOTEMPTY) classify(Code::conflict, "Remove it, or choose another name.");
  if (number == EISDIR) classify(Code::conflict, "Name a file, not a folder.");
  if (number == ENOSPC || number == EDQUOT) classify(Code::unavailable, "Free some disk space.");
  return error;
}

inline constexpr std::size_t default_read_limit = std::size_t{64} << 20;

/// Reads to the end. More than `limit` bytes is a `validation` error. `name` is for messages.
inline Result<std::string> read_all(int descriptor, std::string_view name,
                                    std::size_t limit = default_read_limit) {
  struct stat status{};
  const bool sized = ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  std::size_t size = 0;
  std::size_t room = sized ? static_cast<std::size_t>(status.st_size) + 1 : 4096;
  std::string content;
  for (bool over = sized && room - 1 > limit; !over; over = size > limit) {
    if (size == room) room = std::min(room * 2, limit) + 1;
    content.resize(room);
    const auto count = ::read(descriptor, content.data() + size, room - size);
    if (count < 0 && errno != EINTR) return fail(system_error("read", name));
    if (count > 0) size += static_cast<std::size_t>(count);
    if (count == 0) {
      content.resize(size);
      return content;
    }
  }
  const bool whole = limit % (std::size_t{1} << 20) == 0;
  return fail(Code::validation,
              concat(name, " is larger than ", whole ? limit >> 20 : limit, whole ? " MiB" : " bytes"),
              "Make it smaller, or split it.");
}

/// Reads a regular file. Anything else is refused, since a pipe or a device could block for ever.
inline Result<std::string> read_file(const std::filesystem::path& path,
                                     std::size_t limit = default_read_limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) return fail(system_error("read", path.native()));
  if (!S_ISREG(status.st_mode)) {
    return fail(Code::validation, concat(path.native(), " is not a regular file"), "Name a file.");
  }
  return read_all(file.get(), path.native(), limit);
}

/// Reads a file that a person saved: see decode_text().
inline Result<std::string> read_text(const std::filesystem::path& path,
                                     std::size_t limit = default_read_limit) {
  return read_file(path, limit).map(decode_text);
}

inline Result<> write_all(int descriptor, std::string_view content, std::string_view name) {
  while (!content.empty()) {
    const auto count = ::write(descriptor, content.data(), content.size());
    if (count < 0 && errno != EINTR) return fail(system_error("write", name));
    if (count > 0) content.remove_prefix(static_cast<std::size_t>(count));
  }
  return {};
}

/// Sixteen random hexadecimal digits.
inline std::string random_token() {
  std::array<unsigned char, 8> bytes{};
  while (::getrandom(bytes.data(), bytes.size(), 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "getrandom");
  }
  return hex_of(bytes);
}

/// Gives a new file the owner and group of the one that it replaces, as far as this user may.
inline void keep_owner(int file, const struct stat& old) {
  // Only root may give a file away, but anyone may keep a group that they belong to.
  if (::fchown(file, old.st_uid, old.st_gid) != 0)
    std::ignore = ::fchown(file, static_cast<uid_t>(-1), old.st_gid);
}

struct ReplaceOptions {
  /// By default an existing file keeps its mode, and a new one gets 0666 less the umask.
  std::optional<mode_t> mode;
  /// Off only for what can be made again, such as a cache.
  bool durable = true;
};

/// Replaces `name` in the open folder `folder`: readers and crashes see the old content or the new.
/// A link of that name is replaced, not followed. `shown` is the name for messages.
inline Result<> replace_file_at(int folder, const std::string& name, std::string_view content,
                                std::string_view shown, const ReplaceOptions& options = {}) {
  struct stat old{};
  const bool existed =
      ::fstatat(folder, name.c_str(), &old, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(old.st_mode);
  const auto mode = options.mode || !existed ? options.mode : std::optional<mode_t>(old.st_mode & 07777);
  const std::string staged = concat(".tenon-", random_token(), ".tmp");
  const Descriptor file(
      ::openat(folder, staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode ? 0600 : 0666));
  if (!file) return fail(system_error("write", shown));
  auto written = write_all(file.get(), content, shown);
  if (existed) keep_owner(file.get(), old);
  if (written &&
      ((mode && ::fchmod(file.get(), *mode) != 0) || (options.durable && ::fsync(file.get()) != 0) ||
       ::renameat(folder, staged.c_str(), folder, name.c_str()) != 0)) {
    written = fail(system_error("write", shown));
  }
  if (!written) ::unlinkat(folder, staged.c_str(), 0);
  if (written && options.durable) {
    const Descriptor listing(::openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (listing) ::fsync(listing.get());
  }
  return written;
}

/// Like replace_file_at(). It creates missing folders, and writes through a link.
inline Result<> replace_file(const std::filesystem::path& path, std::string_view content,
                             const ReplaceOptions& options = {}) {
  std::error_code fault;
  auto target = std::filesystem::absolute(path, fault);
  if (!fault) target = std::filesystem::weakly_canonical(target, fault);
  if (!fault) std::filesystem::create_directories(target.parent_path(), fault);
  if (fault) return fail(system_error("write", path.native(), fault.value()));
  const Descriptor folder(::open(target.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!folder) return fail(system_error("write", path.native()));
  return replace_file_at(folder.get(), target.filename(), content, path.native(), options);
}

}  // namespace tenon
