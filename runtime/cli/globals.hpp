// The flags that belong to no verb.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tenon/error.hpp"

namespace tenon::runtime {

using Words = std::span<const std::string>;

struct GlobalFlag {
  std::string_view flag;
  std::string_view placeholder;
  std::string_view description;
};

inline constexpr std::array<GlobalFlag, 9> global_flags{{
    {"-C", "DIR", "Start in DIR; the project root is found upward from there"},
    {"--json", "", "Print the result, or the error, as JSON"},
    {"--config", "FILE", "Read these settings too, and trust them"},
    {"--profile", "NAME", "Use this set of modules"},
    {"--remote", "URL", "Run the verb on this server, or on a saved one"},
    {"--mode", "MODE", "ask, or auto: in a run, all that an undo can take back runs unasked"},
    {"--yes", "", "Answer every approval with yes; a deny still holds"},
    {"--help", "", "Show help, and run nothing"},
    {"--version", "", "Show the version"},
}};

struct Globals {
  std::vector<std::string> folders;  ///< Each -C goes on from the one before.
  std::optional<std::string> config;
  std::string profile;
  std::string remote;
  std::string mode;
  bool json = false;
  bool yes = false;
  bool help = false;
  bool version = false;

  /// If `words` starts with a global flag, takes it and its value off. Returns whether it did.
  Result<bool> take_one(Words& words);
  /// Takes all that `words` starts with.
  Result<> take_all(Words& words);

  bool same_host(const Globals& other) const {
    return folders == other.folders && config == other.config && profile == other.profile &&
           remote == other.remote && mode == other.mode;
  }
  /// The first flag that only a person at the host's own command line may give, or "".
  std::string_view privileged_flag() const;
};

}  // namespace tenon::runtime
