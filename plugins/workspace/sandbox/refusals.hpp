// Finds, in a command's output, the paths that it may have been refused.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::sandbox {

/// Picks out the lines of one stream that report a refusal, however the stream is cut.
class RefusalScanner {
 public:
  void feed(std::string_view bytes);
  /// The lines found since the last time, each once.
  std::vector<std::string> take();

 private:
  std::string partial_;
  std::vector<std::string> lines_;
  std::size_t taken_ = 0;
};

/// The paths that such a line may name, as they were typed, likeliest first.
std::vector<std::string> paths_named_in(std::string_view line);

/// Roughly the words of a command line, without their quotes.
std::vector<std::string> words_in(std::string_view command);

/// Whether it runs a `git stash` that writes. Git says nothing when that fails.
bool changes_stash(std::string_view command);

/// The absolute folders that `command` may have changed to from `start`, last first.
std::vector<std::string> folders_entered(std::string_view command, const std::string& start);

}  // namespace tenon::sandbox
