// One simple command, seen past its variable assignments and launchers.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "words.hpp"

namespace tenon::project {

class Invocation {
 public:
  /// `words` is not empty.
  explicit Invocation(Words words);

  const Words& words() const { return words_; }
  /// The program that matters, such as `jest` in `npx jest`, and its place among the words.
  const std::string& program() const { return program_; }
  std::size_t first() const { return first_; }
  std::string_view subcommand() const;
  /// What has to be installed for it to start: `npx` in `npx jest`, or the whole of `python3 -m pytest`.
  std::string starter() const;

  /// Whether one of the words names one of these programs, by any path.
  bool names(std::string_view programs) const;
  bool only_prints() const { return is_among(program_, "echo printf"); }
  /// Whether its arguments are whole commands, as those of `sh -c` are.
  bool takes_commands() const;
  /// Whether its arguments may be the names of scripts.
  bool runs_scripts() const;
  bool is_unwatched() const;

  /// Whether the last of these flags is on or off; nothing where none is given.
  std::optional<bool> flag(std::string_view flags, std::string* spelt = nullptr) const;
  /// The values of these options, given after a space or an equals sign.
  Words values_of(std::string_view options) const;
  /// Whether the word names a package, a folder or a file for the option before it.
  bool is_option_value(std::size_t i) const;

 private:
  Words words_;
  std::size_t first_ = 0;
  std::string program_;
};

/// The programs that run a package's scripts.
inline constexpr std::string_view package_script_runners =
    "npm pnpm yarn bun run-s run-p npm-run-all npm-run-all2 concurrently conc --run turbo nx lerna wsrun";

inline std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace tenon::project
