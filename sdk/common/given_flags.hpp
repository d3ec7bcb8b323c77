// The global flags of this process, for one that is to start as it did.
#pragma once

#include <string>
#include <vector>

#include "tenon/instance.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/text.hpp"

namespace tenon {

/// With the file of --config by its whole path.
inline Result<std::vector<std::string>> own_command_line(const Instance& instance) {
  TENON_TRY(line, read_file("/proc/self/cmdline"));
  line.pop_back();
  std::vector<std::string> words;
  for (const auto word : split(line, '\0')) {
    const bool follows = !words.empty() && words.back() == "--config";
    if (word.starts_with("--config=")) words.emplace_back("--config");
    words.emplace_back(follows || word.starts_with("--config=") ? instance.settings_files().back() : word);
  }
  return words;
}

/// --config, --profile and --mode with their values, which hold in any folder.
inline Result<std::vector<std::string>> given_flags(const Instance& instance) {
  TENON_TRY(words, own_command_line(instance));
  std::vector<std::string> flags;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (name != "--config" && name != "--profile" && name != "--mode") continue;
    if (name != *word)
      flags.insert(flags.end(), {name, word->substr(name.size() + 1)});
    else if (word + 1 != words.end())
      flags.insert(flags.end(), {name, *++word});
  }
  return flags;
}

}  // namespace tenon
