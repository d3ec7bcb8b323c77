// `tenon` as a loadable builtin of bash 5.2 and later. It saves the start of a process, and keeps its
// connection from one verb to the next.
#include <dlfcn.h>

#include "conversation.hpp"

namespace tenon::sandbox {

// The layouts and numbers are those of bash's headers.
struct BashWord {
  const char* text;
  int flags;
};
struct BashWords {
  const BashWords* next;
  const BashWord* word;
};
struct BashBuiltin {
  const char* name;
  int (*run)(const BashWords*);
  int flags;
  const char* const* help;
  const char* usage;
  char* handle;
};

namespace {

constexpr int builtin_enabled = 1;
constexpr int run_the_program_instead = 262;

/// A script may close any descriptor or reuse its number, and a subshell inherits this one.
class KeptConnection {
 public:
  Descriptor take() {
    const int socket = std::exchange(socket_, -1);
    if (socket < 0 || identity_of(socket) != identity_) return {};
    Descriptor own(socket);
    return owner_ == ::getpid() ? std::move(own) : Descriptor();
  }

  void keep(Descriptor host) {
    // Bash undoes a script's `exec` on a number that it takes for its own, so this avoids the usual ones.
    constexpr int lowest = 731;
    socket_ = host.get() >= lowest ? host.release() : ::fcntl(host.get(), F_DUPFD_CLOEXEC, lowest);
    identity_ = identity_of(socket_);
    owner_ = ::getpid();
  }

 private:
  static std::pair<dev_t, ino_t> identity_of(int descriptor) {
    struct stat status{};
    ::fstat(descriptor, &status);
    return {status.st_dev, status.st_ino};
  }

  int socket_ = -1;
  std::pair<dev_t, ino_t> identity_;
  pid_t owner_ = 0;
};

constinit KeptConnection kept;

/// Otherwise PATH may lead to another `tenon`, such as one that the project has built.
bool is_first_on_path() {
  static const std::string own = [] {
    Dl_info library{};
    const std::string_view file = ::dladdr(&kept, &library) != 0 ? library.dli_fname : "";
    return concat(file.substr(0, file.rfind("/libexec/")), "/bin:");
  }();
  const char* path = std::getenv("PATH");
  return path != nullptr && std::string_view(path).starts_with(own);
}

int run_verb(const BashWords* words) {
  std::string request = request_start();
  for (; words != nullptr; words = words->next) request.append(words->word->text).push_back('\0');
  // The host hangs up at the end of each command.
  Descriptor host = kept.take();
  if (!host || !send_frame(host.get(), FrameType::request, request)) {
    host = connect_to_host();
    if (!host) return report_no_host();
    send_frame(host.get(), FrameType::request, request);
  }
  const Ending ending = converse(host.get());
  if (ending.is_orderly) kept.keep(std::move(host));
  return ending.status;
}

int run_builtin(const BashWords* words) {
  // A closed pipe ends the verb, and must not end the shell.
  struct sigaction ignoring{};
  struct sigaction before{};
  ignoring.sa_handler = SIG_IGN;
  ::sigaction(SIGPIPE, &ignoring, &before);
  int status = run_the_program_instead;
  try {
    if (is_first_on_path()) status = run_verb(words);
  } catch (const std::exception&) {
    status = 1;
  }
  ::sigaction(SIGPIPE, &before, nullptr);
  return status;
}

/// Bash flushes stdout after each variable that it prints. With an argument this gathers what builtins print,
/// and without one it writes that in one piece.
int gather_output(const BashWords* words) {
  static std::string text;
  static FILE* real = stdout;
  // Not open_memstream(), whose content bash would purge after each builtin.
  static FILE* memory = ::fopencookie(nullptr, "w", {.write = [](void*, const char* bytes, std::size_t size) {
                                        text.append(bytes, size);
                                        return static_cast<ssize_t>(size);
                                      }});
  if (memory == nullptr) return 1;
  std::fflush(stdout);
  stdout = words != nullptr ? memory : real;
  if (words == nullptr) std::ignore = write_all(STDOUT_FILENO, text, "stdout");
  text.clear();
  return 0;
}

constexpr std::array<const char*, 2> gathering_help{"Helps the sandbox to save this shell's state.", nullptr};
constexpr std::array<const char*, 2> builtin_help{"Runs a verb of Tenon. `tenon --help` lists them.",
                                                  nullptr};

}  // namespace
}  // namespace tenon::sandbox

extern "C" {
[[gnu::visibility("default")]] constinit tenon::sandbox::BashBuiltin tenon_struct{
    "tenon",
    tenon::sandbox::run_builtin,
    tenon::sandbox::builtin_enabled,
    tenon::sandbox::builtin_help.data(),
    "tenon VERB [ARGUMENTS]",
    nullptr};
[[gnu::visibility("default")]] constinit tenon::sandbox::BashBuiltin tenon_gather_struct{
    "tenon_gather",
    tenon::sandbox::gather_output,
    tenon::sandbox::builtin_enabled,
    tenon::sandbox::gathering_help.data(),
    "tenon_gather [start]",
    nullptr};
}
