#include "terminal/screen.hpp"

#include <sys/ioctl.h>

#include "common/environment.hpp"
#include "question.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::runs {
namespace {

constexpr std::size_t most_rows_each = 5;
constexpr std::size_t most_kept_bytes = 4096;

std::string_view end_of(std::string_view text) {
  return text.substr(utf8_prefix(text, text.size() - std::min(text.size(), most_kept_bytes)).size());
}

/// No letter takes more columns than bytes, so these never wrap.
void add_last_rows(std::vector<std::string>& rows, std::string_view text, std::size_t width,
                   std::string_view style) {
  std::vector<std::string_view> all;
  for (auto line : split(trim(end_of(text), "\n"), '\n')) {
    while (!line.empty()) line.remove_prefix(all.emplace_back(utf8_prefix(line, width)).size());
  }
  for (const auto row : std::span(all).last(std::min(all.size(), most_rows_each)))
    rows.push_back(concat(style, row, "\x1b[0m"));
}

/// Without its colours, and with what a carriage return would have overwritten left out.
std::string as_shown(std::string_view output) {
  std::string text;
  for (auto line : split(output, '\n')) {
    line = trim(line, "\r");
    line.remove_prefix(line.rfind('\r') + 1);
    for (auto at = line.find("\x1b["); at != std::string_view::npos; at = line.find("\x1b[")) {
      text += line.substr(0, at);
      line.remove_prefix(std::min(line.size() - 1, line.find_first_not_of("0123456789;?", at + 2)) + 1);
    }
    text += concat(line, '\n');
  }
  return printable(text);
}

}  // namespace

bool Screen::is_possible(const Call& call) {
  return call.wants_text() && has_a_person(call) && ::isatty(STDOUT_FILENO) == 1 && wants_colour();
}

void Screen::draw(std::string_view staying) {
  winsize size{};
  ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  const std::size_t width = size.ws_col > 8 ? size.ws_col - 1 : 79;
  std::vector<std::string> rows;
  if (!is_lent_) {
    add_last_rows(rows, markdown_.pending(), width, "");
    add_last_rows(rows, as_shown(output_), width, "\x1b[2m");
    add_last_rows(rows, typed_.empty() ? "" : "> " + typed_, width, "\x1b[1m");
  }
  std::string below = join(rows, "\n");
  std::ranges::replace(below, '\t', ' ');
  const std::string up = rows_drawn_ > 1 ? concat("\x1b[", rows_drawn_ - 1, 'A') : "";
  if (const auto text = concat(rows_drawn_ == 0 ? "" : concat('\r', up, "\x1b[J"), staying, below);
      !text.empty())
    call_.print(text);
  rows_drawn_ = rows.size();
}

void Screen::say(std::string_view words) {
  const std::scoped_lock lock(mutex_);
  draw(markdown_.take(words));
}

void Screen::remark(std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  draw(concat(markdown_.finish(), lines.empty() ? "" : concat("\x1b[2m", lines, "\x1b[0m")));
}

void Screen::note(std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  draw(concat("\x1b[2m", lines, "\x1b[0m"));
}

void Screen::show_output(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  output_ = std::string(end_of(concat(output_, end_of(text))));
  draw();
}

void Screen::end_output() {
  const std::scoped_lock lock(mutex_);
  output_.clear();
  draw();
}

void Screen::show_typed(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  typed_ = printable(text);
  draw();
}

void Screen::hide() {
  const std::scoped_lock lock(mutex_);
  is_lent_ = true;
  draw(markdown_.finish());
}

std::shared_ptr<void> Screen::lend() {
  hide();
  return {this, [this](void* /*self*/) {
            const std::scoped_lock lock(mutex_);
            is_lent_ = false;
          }};
}

}  // namespace tenon::runs
