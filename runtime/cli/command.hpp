// A command line, from its words to its output. The terminal and the sandbox share all of this.
#pragma once

#include "cli/flags.hpp"
#include "cli/render.hpp"
#include "kernel/dispatch/dispatcher.hpp"
#include "tenon/link.hpp"

namespace tenon::runtime {

/// Where the words of a command are looked up.
struct Verbs {
  const Catalog& catalog;
  const Registry& registry;
  Booter& booter;
  Dispatcher& dispatcher;
};

/// The streams and files of whoever typed the command.
class Console {
 public:
  Console() = default;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  virtual ~Console() = default;

  virtual void write_out(std::string_view bytes) = 0;
  virtual void write_error(std::string_view bytes) = 0;
  virtual Result<std::size_t> read(std::span<char> buffer) = 0;
  virtual void close_input() = 0;
  virtual Result<std::string> read_file(const std::string& path) = 0;
  virtual Result<std::string> resolve_path(const std::string& path, bool write) = 0;
  /// Adds what it needs to the verb's call, such as answers to questions.
  virtual void attend(Request& /*request*/) {}

  Style out_style;
  Style error_style;
};

struct Command {
  /// Null where there is only `text` to show.
  const Entry* verb = nullptr;
  const Json* descriptor = nullptr;
  Arguments arguments;
  std::string text;
};

std::string version_text(bool json);

/// The verb with the most words that `words` starts with, and the words after it. It may be one that
/// cannot be used.
std::pair<const Entry*, Words> match_verb(const Verbs& known, Words words);

/// `words` follow the leading global flags, which are in `globals`; later ones are added to it. It runs
/// no verb, and boots only the modules that add verbs at boot, where it must know those.
Result<Command> read_command(const Verbs& known, const Viewer& viewer, Words words, Globals& globals,
                             Style style);

// These return the exit status.
int run_command(const Link& link, Command command, bool json, Console& console);
int report_error(const Error& error, bool json, Console& console);
/// For an error of read_command(), where an unknown verb is wrong usage.
int report_usage_error(const Error& error, Words words, Console& console);

}  // namespace tenon::runtime
