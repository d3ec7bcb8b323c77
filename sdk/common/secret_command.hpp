// Runs a command of the user's that prints a secret.
#pragma once

#include "common/secret_sources.hpp"
#include "tenon/support/process.hpp"

namespace tenon::secrets {

/// It runs unconfined, so nothing of the project at `root` may steer it. `words` is not empty.
inline Result<std::string> printed_by(std::vector<std::string> words, const std::filesystem::path& root,
                                      const Wakeup* cancel = nullptr) {
  const std::string path = environment_variable("PATH");
  auto folders = split(path, ':');
  std::erase_if(folders, [&](std::string_view it) {
    return !it.starts_with('/') || (root != "/" && root != users_home() && lies_in(it, root.native()));
  });
  auto environment = current_environment();
  std::erase_if(environment, [](const std::string& it) { return it.starts_with("PATH="); });
  environment.push_back("PATH=" + join(folders, ":"));
  if (!words[0].starts_with('/')) {
    const auto found = find_program(words[0], join(folders, ":"));
    if (!found)
      return fail(Code::not_found, concat("its command ", words[0], " is not installed"), "Install it.");
    words[0] = *found;
  }
  TENON_TRY(
      done,
      run_process({.arguments = words, .environment = environment, .folder = users_home()},
                  {.timeout = std::chrono::minutes(2), .output_limit = 2 * most_bytes, .cancel = cancel}));
  if (done.status == 0) return std::move(done.out);
  // What it printed may hold the value.
  return fail(
      Code::unavailable,
      done.timed_out ? "its command took over two minutes" : concat("its command exited with ", done.status),
      "The user can run that command by hand, to see why.");
}

}  // namespace tenon::secrets
