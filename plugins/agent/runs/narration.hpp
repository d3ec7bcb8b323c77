// A run's events as text for a person. This does no I/O.
#pragma once

#include <functional>

#include "tenon/contracts/agent.hpp"

namespace tenon::runs {

/// Such as "112 files (build/)".
std::string build_output_words(const agent::BuildOutput& output);

class Narration {
 public:
  using Write = std::function<void(std::string_view)>;

  struct Options {
    /// The model's text comes as deltas, and the user knows their own words.
    bool live = true;
    /// How to start Tenon with the same settings, for the commands that hints name.
    std::string command = "tenon";
    /// A completed run ends without a line of its own.
    bool brief = false;
  };

  /// `answer` gets the model's words, or the diff that it proposes, and `remarks` all else.
  Narration(Write answer, Write remarks, Options options)
      : answer_(std::move(answer)), remarks_(std::move(remarks)), options_(std::move(options)) {}

  void take(const Json& event);
  void take_outcome(const agent::Outcome& outcome);

 private:
  void say(std::string_view text);
  void remark(std::string_view line);
  void take_message(const Json& event);
  void take_result(const Json& event);

  Write answer_;
  Write remarks_;
  Options options_;
  bool proposing_ = false;
  bool line_open_ = false;
};

/// A call in a few words, such as `shell make test`.
std::string call_words(std::string_view name, const Json& input);

/// The first line, cut to about `most` bytes.
std::string one_line(std::string_view text, std::size_t most);

std::string usage_words(const model::Usage& usage);

}  // namespace tenon::runs
