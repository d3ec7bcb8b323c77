#include <termios.h>
#include <unistd.h>

#include "contexts.hpp"

namespace tenon::remotes {
namespace {

struct Named {
  std::string name;
  static constexpr auto fields =
      tenon::fields(field("name", &Named::name, "What --remote takes").positional());
};

struct Remote : Named {
  std::string url;
  static constexpr auto fields =
      std::tuple_cat(Named::fields, tenon::fields(field("url", &Remote::url, "The server's").positional()));
};

/// While it lives, the terminal does not show what is typed.
class HiddenTyping {
 public:
  HiddenTyping() {
    ::tcgetattr(STDIN_FILENO, &usual_);
    termios hidden = usual_;
    hidden.c_lflag = (hidden.c_lflag & ~tcflag_t{ECHO}) | ECHONL;
    ::tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
  }
  HiddenTyping(const HiddenTyping&) = delete;
  HiddenTyping& operator=(const HiddenTyping&) = delete;
  ~HiddenTyping() { ::tcsetattr(STDIN_FILENO, TCSANOW, &usual_); }

 private:
  termios usual_{};
};

/// Never from an argument, which other users and the shell's history would see.
Result<std::string> read_key(const Call& call) {
  if (auto key = key_in_environment()) return std::move(*key);
  std::optional<HiddenTyping> hidden;
  if (call.info().caller.transport == "terminal" && ::isatty(STDIN_FILENO) == 1) {
    hidden.emplace();
    call.print_error("Key: ");
  }
  std::string line;
  for (char letter = 0; line.size() < 8192; line += letter) {
    TENON_TRY(count, call.read({&letter, 1}));
    if (count == 0 || letter == '\n') break;
  }
  if (!trim(line).empty()) return std::string(trim(line));
  return fail(Code::validation, "no key was given",
              "Send it on stdin, or set TENON_API_KEY. On the server, `tenon auth key create` makes one.");
}

Result<Remote> add_remote(const Remote& wanted, Call& call) {
  TENON_TRY(address, base_url_of(wanted.url));
  TENON_TRY(key, read_key(call));
  TENON_CHECK(save_context(call.instance(), wanted.name, {address, key}));
  return Remote{{wanted.name}, address};
}

Result<std::vector<Remote>> list_remotes(const Nothing& /*input*/, Call& call) {
  TENON_TRY(saved, read_contexts(call.instance()));
  std::vector<Remote> listed;
  listed.reserve(saved.size());
  for (const auto& [name, context] : saved) listed.push_back({{name}, context.url});
  return listed;
}

}  // namespace

void add_remote_verbs(Module& module) {
  module.verb("remote add", "Save a server for --remote, with the key that is on stdin", add_remote)
      .render([](const Remote& it) { return concat("Saved. Try `tenon --remote ", it.name, " --help`.\n"); });
  module.verb("remote list", "List the saved servers", list_remotes).read_only();
  module.verb("remote remove", "Forget a saved server and its key",
              [](const Named& wanted, Call& call) { return remove_context(call.instance(), wanted.name); });
}

}  // namespace tenon::remotes
