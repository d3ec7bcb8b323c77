#include "gate/requester.hpp"

#include <sys/sysmacros.h>
#include <sys/uio.h>

#include "common/census.hpp"
#include "disk/paths.hpp"
#include "tenon/support/number.hpp"

namespace tenon::workspace {
namespace {

std::optional<std::string> read_link(int folder, const std::string& name) {
  std::array<char, PATH_MAX> target;
  const auto size = ::readlinkat(folder, name.c_str(), target.data(), target.size());
  if (size < 0) return std::nullopt;
  return std::string(target.data(), size);
}

std::nullopt_t with_errno(int cause) {
  errno = cause;
  return std::nullopt;
}

/// Whether a link in /proc leads to something that has a path.
bool has_a_name(int folder, const std::string& name, const std::string& target) {
  struct stat status{};
  return target.starts_with('/') &&
         (!target.ends_with(" (deleted)") ||
          (::fstatat(folder, name.c_str(), &status, 0) == 0 && status.st_nlink > 0));
}

}  // namespace

std::string without_dots(std::string_view whole) {
  std::string path;
  path.reserve(whole.size());
  while (!whole.empty()) {
    const auto name = whole.substr(0, whole.find('/'));
    whole.remove_prefix(std::min(whole.size(), name.size() + 1));
    if (name == ".." && !path.empty()) path.resize(path.rfind('/'));
    if (!name.empty() && name != "." && name != "..") (path += '/') += name;
  }
  return path.empty() ? "/" : path;
}

bool Requester::read(std::uint64_t address, std::span<char> into) const {
  const iovec ours{into.data(), into.size()};
  const iovec theirs{std::bit_cast<void*>(address), into.size()};
  if (std::cmp_equal(::process_vm_readv(thread_, &ours, 1, &theirs, 1, 0), into.size())) return true;
  errno = EFAULT;
  return false;
}

std::optional<std::string> Requester::text_at(std::uint64_t address) const {
  // No piece reaches into the next page, which may not be there.
  constexpr std::size_t page = 4096;
  std::array<char, 512> piece;
  for (std::string text; text.size() < PATH_MAX;) {
    const std::size_t size = std::min(piece.size(), page - (address % page));
    if (!read(address, {piece.data(), size})) return std::nullopt;
    const std::size_t length = ::strnlen(piece.data(), size);
    text.append(piece.data(), length);
    if (length < size) return text;
    address += size;
  }
  return with_errno(ENAMETOOLONG);
}

std::optional<std::string> Requester::absolute(int folder, std::string path) const {
  if (path.starts_with('/')) return path;
  const std::string link =
      folder == AT_FDCWD ? concat("/proc/", thread_, "/cwd") : concat("/proc/", thread_, "/fd/", folder);
  auto start = read_link(AT_FDCWD, link);
  if (!start) return with_errno(errno == ENOENT ? EBADF : errno);
  if (!has_a_name(AT_FDCWD, link, *start)) return with_errno(start->starts_with('/') ? ENOENT : ENOTDIR);
  return path.empty() ? std::move(*start) : concat(*start, '/', path);
}

std::optional<std::string> Requester::path_for(const Naming& naming, unsigned flags) const {
  auto path = naming.address ? text_at(*naming.address) : "";
  if (path && path->empty() && naming.address && (flags & AT_EMPTY_PATH) == 0) return with_errno(ENOENT);
  if (!naming.address && naming.folder < 0) return with_errno(EBADF);
  return path ? absolute(naming.folder, std::move(*path)) : std::nullopt;
}

bool Requester::sees(std::string_view path) const {
  if (sights_ == nullptr || sights_->of(path) != landlock::Sight::hidden || path.starts_with("/memfd:"))
    return true;
  // Its own part of /proc, but for what that tells of the machine's network.
  return lies_in(path, "/proc") && lies_in(path, "/proc/" + status_field("\nTgid:")) &&
         !contains(path, "/net");
}

Descriptor Requester::open(const std::string& whole, unsigned flags, mode_t mode) const {
  if (sights_ != nullptr && (flags & O_PATH) == 0) {
    const std::string path = without_dots(whole);
    const bool seen = sees(path);
    if (!seen || ((flags & (O_CREAT | O_TRUNC)) != 0 && sights_->of(path) != landlock::Sight::write)) {
      // A link on the way may lead to where it can go.
      const bool exists = static_cast<bool>(open(whole, O_PATH));
      if (!exists && (errno == ELOOP || errno == EAGAIN)) return {};
      if (seen && exists && (flags & (O_TRUNC | O_EXCL)) == 0) return open(whole, flags & ~O_CREAT);
      errno = seen ? EROFS : ENOENT;
      return {};
    }
  }
  open_how how{.flags = flags | O_CLOEXEC, .mode = mode, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS};
  return Descriptor(static_cast<int>(::syscall(SYS_openat2, root_, whole.c_str(), &how, sizeof how)));
}

/// The kernel would take `self` to mean the gate.
std::optional<std::string> Requester::target_of(const Route& route) const {
  const auto inner = [&](std::string_view label) {
    const std::string numbers = status_field(label);
    return numbers.substr(numbers.rfind('\t') + 1);
  };
  if (route.path == "/proc/self") return inner("\nNStgid:");
  if (route.path == "/proc/thread-self") return concat(inner("\nNStgid:"), "/task/", inner("\nNSpid:"));
  return read_link(route.folder.get(), leaf_of(route.path));
}

bool Requester::follow(std::string_view whole, bool last_too, Route& route) const {
  constexpr std::size_t most_links = 40;
  whole = whole.substr(0, std::max<std::size_t>(1, whole.find_last_not_of('/') + 1));
  const std::string name = leaf_of(whole);
  std::string folder(parent_of(whole));
  route.folder = open(folder, O_PATH | O_DIRECTORY);
  if (!route.folder && (errno == ELOOP || errno == EAGAIN)) {
    if (!follow(folder, true, route)) return false;
    folder = route.path;
    route.folder = open(folder, O_PATH | O_DIRECTORY);
  }
  if (!route.folder) return false;
  route.path = without_dots(concat(folder, '/', name));
  if (name.empty() || name == "." || name == "..") {
    route.folder = open(std::string(parent_of(route.path)), O_PATH | O_DIRECTORY);
    return static_cast<bool>(route.folder);
  }
  const auto target = last_too ? target_of(route) : std::nullopt;
  if (!target) return true;
  errno = ELOOP;
  if (route.links.size() == most_links) return false;
  route.links.push_back(route.path);
  const auto holder = parent_of(route.path);
  route.nameless = holder.starts_with("/proc/") && !has_a_name(route.folder.get(), name, *target);
  return route.nameless ||
         follow(target->starts_with('/') ? *target : concat(holder, '/', *target), true, route);
}

std::optional<Route> Requester::follow(std::string_view whole, bool last_too) const {
  Route route;
  if (!follow(whole, last_too, route)) return std::nullopt;
  return route;
}

std::string Requester::status_field(std::string_view label) const {
  const std::string status = confinement::process_file(thread_, "status");
  const auto start = status.find(label);
  if (start == std::string::npos) return {};
  const auto value = std::string_view(status).substr(start + label.size());
  return std::string(trim(value.substr(0, value.find('\n'))));
}

std::vector<std::string> Requester::arguments() const {
  const std::string text = read_file(concat("/proc/", thread_, "/cmdline")).value_or("");
  const auto words = split(text, '\0');
  return {words.begin(), words.end()};
}

bool Requester::sandbox_holds_a_lock() const {
  const std::string own = concat("/proc/", thread_, "/ns/mnt");
  const std::string locks = read_file("/proc/locks").value_or("");
  return std::ranges::any_of(split(locks, '\n'), [&](std::string_view line) {
    // "1: FLOCK  ADVISORY  WRITE 812 fe:01:5243 0 EOF"
    auto words = split(line, ' ');
    std::erase(words, "");
    std::error_code gone;
    return words.size() > 4 && std::filesystem::equivalent(concat("/proc/", words[4], "/ns/mnt"), own, gone);
  });
}

std::optional<mode_t> Requester::umask() const {
  return parse_number<mode_t>(status_field("\nUmask:"), 8);
}

std::optional<std::string> Requester::terminal() const {
  constexpr unsigned first_major_of_pts = 136;
  const std::string facts = confinement::process_file(thread_, "stat");
  const auto fields = split(std::string_view(facts).substr(facts.rfind(')') + 1), ' ');
  const auto device = fields.size() > 5 ? parse_number<unsigned>(fields[5]).value_or(0) : 0;
  if (major(device) != first_major_of_pts) return with_errno(ENXIO);
  return concat("/dev/pts/", minor(device));
}

Descriptor Requester::copy_of_descriptor(int number) const {
  const auto open_process = [](pid_t id) {
    return Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, id, 0)));
  };
  // That works only for a process's first thread, and spares it the reading of its status.
  Descriptor process = open_process(thread_);
  if (!process) process = open_process(parse_number<pid_t>(status_field("\nTgid:")).value_or(0));
  return Descriptor(static_cast<int>(::syscall(SYS_pidfd_getfd, process.get(), number, 0)));
}

}  // namespace tenon::workspace
