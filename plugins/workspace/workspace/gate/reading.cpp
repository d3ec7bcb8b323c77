#include "gate/reading.hpp"

#include "disk/paths.hpp"
#include "tenon/support/number.hpp"
#include "tenon/support/process.hpp"

namespace tenon::workspace {
namespace {

/// The gate must not wait, nor get a terminal. Unlike openat, openat2 refuses flags that it does not know.
unsigned own_flags(unsigned asked) {
  constexpr unsigned known =
      O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_SYNC | O_DIRECT | O_DIRECTORY | O_NOFOLLOW | O_NOATIME;
  return (asked & known) | O_NONBLOCK | O_NOCTTY;
}

/// The gate is outside the sandbox, and so may read more in /proc: the supervisor's memory, and the settings
/// of the machine's own network. Of those it gives only what anyone may read.
bool is_privileged(std::string_view path, mode_t mode) {
  if (!lies_in(path, "/proc") || (mode & S_IROTH) != 0) return false;
  const auto rest = below(path, "/proc");
  return parse_number<pid_t>(rest.substr(0, rest.find('/'))).value_or(1) == 1;
}

bool pipe_has_a_writer(const Descriptor& pipe) {
  pollfd ready{pipe.get(), POLLIN};
  if (::poll(&ready, 1, 0) > 0) return true;
  // This gives 0 for an empty pipe without a writer, and takes nothing out.
  const auto scratch = make_pipe();
  return !scratch || ::tee(pipe.get(), scratch->writer.get(), 1, SPLICE_F_NONBLOCK) != 0;
}

}  // namespace

bool Opener::is_hidden(const std::string& path) {
  const Ruling* ruling = rules_.hiding(path);
  if (ruling != nullptr) rules_.note_refusal(path, *ruling);
  return ruling != nullptr;
}

/// `file` is what `path` led to, and has not been shown yet.
Answer Opener::judge(Descriptor file, const std::string& path, const std::vector<std::string>& links,
                     const SystemCall& call, const Requester& requester) {
  const unsigned flags = own_flags(call.flags) & ~(O_CREAT | O_EXCL);
  const int cause = errno;
  if (!requester.sees(path)) return Answer::failure(ENOENT);
  // To the gate, that is the user's own terminal.
  if (path == "/dev/tty") {
    const auto terminal = requester.terminal();
    return terminal ? Answer::opened(requester.open(*terminal, flags), call.flags) : Answer::failure();
  }
  if (auto answer = effects_ != nullptr ? git_.answer(file, path, call.flags, requester) : std::nullopt)
    return std::move(*answer);
  if (!file) return Answer::failure(cause);
  if (const Ruling* ruling = rules_.hiding(path)) {
    // As for the file tools it is empty, so that a walk through the project goes on.
    if (stamp_at(file.get(), "").value_or(Stamp()).is_folder())
      return Answer::opened(requester.open(std::string(empty_folder), flags), call.flags);
    rules_.note_refusal(path, *ruling);
    return Answer::failure(EACCES);
  }
  const auto secret = effects_ != nullptr && (flags & O_DIRECTORY) == 0
                          ? rules_.secret(path, file.get(), links)
                          : std::nullopt;
  if (secret && !effects_->is_fresh(path)) {
    // Every git command reads its settings.
    const std::string shown = rules_.shown(path);
    if (!contains(path, "/.git/") || !requester.program().starts_with("git"))
      rules_.note_refusal("masked",
                          {"", concat(shown, " was read with its secrets masked"), secret->ruling.hint});
    return Answer::holding(secret->masked, call.flags);
  }
  if (path.starts_with("/proc/") && is_privileged(path, stamp_at(file.get(), "").value_or(Stamp()).mode))
    return Answer::failure(EACCES);
  return Answer::opened(std::move(file), call.flags);
}

Answer Opener::open(const seccomp_notif& notice, const SystemCall& call, const Requester& requester) {
  const auto whole = requester.path_for(call.first, 0);
  if (!whole) return Answer::failure();
  const bool creates = (call.flags & O_CREAT) != 0;
  const mode_t mode = creates ? call.values[0] & 07777 & ~requester.umask().value_or(077) : 0;
  unsigned flags = own_flags(call.flags);
  std::string path = without_dots(*whole);
  std::vector<std::string> links;
  Descriptor file = requester.open(*whole, flags, mode);
  if (!file && (errno == ELOOP || errno == EAGAIN)) {
    const bool last_too =
        whole->ends_with('/') || ((flags & O_NOFOLLOW) == 0 && !(creates && (flags & O_EXCL) != 0));
    const auto route = requester.follow(*whole, last_too);
    if (!route) return Answer::failure();
    const auto is_closed = [&](const std::string& link) {
      return lies_in(link, "/proc/1") || is_hidden(link);
    };
    if (std::ranges::any_of(route->links, is_closed)) return Answer::failure(EACCES);
    if (whole->ends_with('/')) flags |= O_DIRECTORY;
    path = route->path;
    links = route->links;
    if (!requester.sees(path)) return Answer::failure(ENOENT);
    if (route->nameless) {
      // By now the descriptor may be another, so the one that is judged is our own.
      const Descriptor held(::openat(route->folder.get(), leaf_of(path).c_str(), O_PATH | O_CLOEXEC));
      std::error_code fault;
      path = std::filesystem::read_symlink(path_of(held), fault);
      if (fault) return Answer::failure(ENOENT);
      if (constexpr std::string_view gone = " (deleted)"; path.ends_with(gone))
        path.resize(path.size() - gone.size());
      if (path.starts_with('/') && !requester.sees(path)) return Answer::failure(ENOENT);
      if (!requester.has_own_mounts()) flags &= ~O_TRUNC;
      file = Descriptor(::open(path_of(held).c_str(), static_cast<int>(flags & ~O_CREAT) | O_CLOEXEC));
      if (!path.starts_with('/')) return Answer::opened(std::move(file), call.flags);
    } else {
      file = requester.open(path, flags, mode);
    }
  }
  Answer answer = judge(std::move(file), path, links, call, requester);
  struct stat status{};
  if (!answer.file || (call.flags & (O_NONBLOCK | O_DIRECTORY)) != 0 ||
      ::fstat(answer.file.get(), &status) != 0 || !S_ISFIFO(status.st_mode) || pipe_has_a_writer(answer.file))
    return answer;
  readers_.push_back({notice, std::move(answer.file), call.flags});
  return {Answer::Kind::later};
}

Answer Opener::execute(const SystemCall& call, const Requester& requester) {
  const auto whole = requester.path_for(call.first, call.flags);
  const auto route = whole ? requester.follow(*whole, true) : std::nullopt;
  const bool exists = route && stamp_at(route->folder.get(), leaf_of(route->path).c_str());
  return exists && is_hidden(route->path) ? Answer::failure(EACCES) : Answer();
}

void Opener::watch(std::vector<pollfd>& watched) const {
  for (const Reader& reader : readers_) watched.push_back({reader.pipe.get(), POLLIN});
}

void Opener::admit_readers() {
  std::erase_if(readers_, [&](Reader& reader) {
    if (!listener_.is_waiting(reader.notice)) return true;
    if (!pipe_has_a_writer(reader.pipe)) return false;
    listener_.answer(reader.notice, Answer::opened(std::move(reader.pipe), reader.flags));
    return true;
  });
}

}  // namespace tenon::workspace
