// Shows an address to the person.
#pragma once

#include "tenon/call.hpp"
#include "tenon/support/paths.hpp"
#include "tenon/support/process.hpp"

namespace tenon::oauth {

/// With the command in BROWSER, or else xdg-open. Without either, the person opens it by hand.
inline void open_in_browser(const Call& call, const std::string& address) {
  const char* chosen = std::getenv("BROWSER");
  const char* folders = std::getenv("PATH");
  std::vector<std::string> command;
  for (const auto word : split(chosen != nullptr ? chosen : "xdg-open", ' ')) {
    if (!word.empty()) command.emplace_back(word);
  }
  if (command.empty()) return;
  const auto found =
      command[0].starts_with('/') ? command[0] : find_program(command[0], folders != nullptr ? folders : "");
  // An agent could have written one that lies in the project.
  const auto program = resolve_outside(found.value_or(""), {call.instance().root().native()});
  if (!program) return;
  // The shell only lets go of it: a browser must outlive the login.
  Launch launch{{"/bin/sh", "-c", R"("$@" &)", "sh", *found}, current_environment()};
  launch.arguments.insert(launch.arguments.end(), command.begin() + 1, command.end());
  launch.arguments.push_back(address);
  if (auto process = Process::start(launch)) process->wait();
}

}  // namespace tenon::oauth
