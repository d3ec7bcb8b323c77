// A terminal during a run. Below all that stays, a few rows show what is under way, and are drawn again and
// again.
#pragma once

#include <mutex>

#include "tenon/call.hpp"
#include "terminal/markdown.hpp"

namespace tenon::runs {

/// Any thread may use it.
class Screen {
 public:
  explicit Screen(Call& call) : call_(call) {}
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() { hide(); }

  /// Whether stdout and stderr are a terminal that can do this.
  static bool is_possible(const Call& call);

  /// The model's words, and all else. Neither holds control characters.
  void say(std::string_view words);
  void remark(std::string_view lines);
  /// A remark that leaves the model's line open.
  void note(std::string_view lines);
  /// What a command prints, as it comes. It is shown until end_output().
  void show_output(std::string_view text);
  void end_output();
  /// What the user is typing.
  void show_typed(std::string_view text);
  /// Nothing is drawn below until the result is gone, so that a question can be asked there.
  std::shared_ptr<void> lend();

 private:
  void hide();
  void draw(std::string_view staying = {});

  Call& call_;
  std::mutex mutex_;
  Markdown markdown_;
  std::string output_;
  std::string typed_;
  std::size_t rows_drawn_ = 0;
  bool is_lent_ = false;
};

}  // namespace tenon::runs
