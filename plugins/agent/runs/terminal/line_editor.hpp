// Lines from the terminal, with editing and a history.
#pragma once

#include <clocale>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "tenon/instance.hpp"
#include "tenon/support/process.hpp"
#include "terminal/libedit.h"

namespace tenon::runs {

/// Has the terminal mark where a paste starts and ends.
void mark_pastes(bool wanted);

class LineEditor {
 public:
  /// Gives the words that start with the one before the cursor.
  using Complete = std::function<std::vector<std::string>(std::string_view word, bool is_first)>;

  /// Before the first is made.
  static Result<> load(const Instance& instance);

  LineEditor(std::filesystem::path history_file, const Wakeup& interruption, Complete complete);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  /// Nothing at the end of the input. An interruption drops what was typed, and gives an empty line. A line
  /// that ends with a backslash goes on, and pasted text is part of one line.
  std::optional<std::string> read(std::string start);

 private:
  static LineEditor& of(EditLine* editor);
  static unsigned char insert_pasted(EditLine* editor, int key);
  static unsigned char complete_word(EditLine* editor, int key);
  static int read_character(EditLine* editor, wchar_t* character);

  std::filesystem::path history_file_;
  const Wakeup& interruption_;
  Complete complete_;
  bool interrupted_ = false;
  locale_t locale_;
  EditLine* editor_ = nullptr;
  History* history_ = nullptr;
  std::string prompt_;
};

}  // namespace tenon::runs
