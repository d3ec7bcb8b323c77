#include "terminal/line_editor.hpp"

#include <cstdio>
#include <cwchar>

#include "common/side_library.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::runs {
namespace {

/// Its callbacks need it before they can find their editor.
const Libedit* libedit = nullptr;

/// libedit decodes by the thread's locale, which the rest of the host must not get.
class LocaleScope {
 public:
  explicit LocaleScope(locale_t wanted) : old_(::uselocale(wanted)) {}
  LocaleScope(const LocaleScope&) = delete;
  LocaleScope& operator=(const LocaleScope&) = delete;
  ~LocaleScope() { ::uselocale(old_); }

 private:
  locale_t old_;
};

}  // namespace

void mark_pastes(bool wanted) {
  const char* terminal = std::getenv("TERM");
  if (terminal != nullptr && std::string_view(terminal) != "dumb")
    std::fputs(wanted ? "\x1b[?2004h" : "\x1b[?2004l", stderr);
}

Result<> LineEditor::load(const Instance& instance) {
  TENON_TRY(table,
            load_side_library<Libedit>(instance, "libruns_libedit.so", "tenon_libedit", "Install libedit."));
  libedit = table;
  return {};
}

LineEditor& LineEditor::of(EditLine* editor) {
  void* self = nullptr;
  libedit->get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

/// In place of libedit's own, which only a signal to the right thread at the right moment would end.
int LineEditor::read_character(EditLine* editor, wchar_t* character) {
  LineEditor& self = of(editor);
  std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN}, {self.interruption_.descriptor(), POLLIN}}};
  for (std::mbstate_t state{};;) {
    wait_for_any(watched);
    self.interrupted_ = watched[1].revents != 0;
    char byte = 0;
    if (self.interrupted_ || ::read(STDIN_FILENO, &byte, 1) != 1) return 0;
    const auto taken = std::mbrtowc(character, &byte, 1, &state);
    if (taken <= 1) return 1;
    if (taken == static_cast<std::size_t>(-1)) state = {};
  }
}

/// Called at the terminal's mark for the start of a paste.
unsigned char LineEditor::insert_pasted(EditLine* editor, int /*key*/) {
  constexpr std::wstring_view end_mark = L"\x1b[201~";
  std::wstring pasted;
  for (wchar_t letter = 0; !pasted.ends_with(end_mark); pasted += letter) {
    if (read_character(editor, &letter) != 1) return CC_EOF;
  }
  pasted.resize(pasted.size() - end_mark.size());
  std::ranges::replace(pasted, L'\r', L'\n');
  std::erase_if(pasted, [](wchar_t letter) { return letter < L' ' && letter != L'\n' && letter != L'\t'; });
  libedit->winsertstr(editor, pasted.c_str());
  return CC_REFRESH;
}

unsigned char LineEditor::complete_word(EditLine* editor, int /*key*/) {
  constexpr std::size_t most_shown = 40;
  const LineInfo* info = libedit->line(editor);
  const std::string line(info->buffer, info->cursor);
  std::size_t start = line.size();
  while (start > 0 && (line[start - 1] != ' ' || (start > 1 && line[start - 2] == '\\'))) --start;
  auto words = of(editor).complete_(line.substr(start), start == 0);
  if (words.empty()) return CC_ERROR;
  std::ranges::sort(words);
  const auto shared = std::ranges::mismatch(words.front(), words.back()).in1 - words.front().begin();
  std::string more(utf8_prefix(words.front(), static_cast<std::size_t>(shared)));
  more.erase(0, line.size() - start);
  if (words.size() == 1 && !words.front().ends_with('/')) more += ' ';
  if (!more.empty()) return libedit->insertstr(editor, printable(more).c_str()) == 0 ? CC_REFRESH : CC_ERROR;
  const auto shown = std::span(words).first(std::min(words.size(), most_shown));
  std::fputs(printable(concat('\n', join(shown, "  "), words.size() > most_shown ? "  ...\n" : "\n")).c_str(),
             stderr);
  return CC_REDISPLAY;
}

LineEditor::LineEditor(std::filesystem::path history_file, const Wakeup& interruption, Complete complete)
    : history_file_(std::move(history_file)),
      interruption_(interruption),
      complete_(std::move(complete)),
      locale_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)) {
  const LocaleScope scope(locale_);
  editor_ = libedit->init("tenon", stdin, stderr, stderr);
  history_ = libedit->init_history();
  HistEvent event{};
  libedit->use_history(history_, &event, H_SETSIZE, 1000);
  libedit->use_history(history_, &event, H_SETUNIQUE, 1);
  libedit->use_history(history_, &event, H_LOAD, history_file_.c_str());
  char* (*const prompt)(EditLine*) = [](EditLine* editor) { return of(editor).prompt_.data(); };
  libedit->set(editor_, EL_GETCFN, read_character);
  libedit->set(editor_, EL_CLIENTDATA, this);
  libedit->set(editor_, EL_PROMPT, prompt);
  libedit->set(editor_, EL_EDITOR, "emacs");
  libedit->set(editor_, EL_HIST, libedit->use_history, history_);
  // The narrow form leaks its copies of the two texts.
  libedit->wset(editor_, EL_ADDFN, L"insert-pasted", L"Insert what is pasted", insert_pasted);
  libedit->wset(editor_, EL_ADDFN, L"complete-word", L"Complete a command or a path", complete_word);
  for (const auto& [keys, action] : {std::pair{"\\e[200~", "insert-pasted"},
                                     {"^I", "complete-word"},
                                     {"\\e[1;5D", "ed-prev-word"},
                                     {"\\e[1;5C", "em-next-word"},
                                     {"\\e[1;3D", "ed-prev-word"},
                                     {"\\e[1;3C", "em-next-word"},
                                     {"\\e[3~", "ed-delete-next-char"}})
    libedit->set(editor_, EL_BIND, keys, action, nullptr);
  // Only the user's own ~/.editrc.
  libedit->source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  libedit->end(editor_);
  libedit->end_history(history_);
  if (locale_ != nullptr) ::freelocale(locale_);
}

std::optional<std::string> LineEditor::read(std::string start) {
  const LocaleScope scope(locale_);
  // It is taken as keys.
  std::ranges::replace_if(start, [](char it) { return it == '\n' || it == '\t'; }, ' ');
  if (!start.empty()) libedit->push(editor_, start.c_str());
  std::string text;
  for (prompt_ = "> ";; prompt_ = ". ") {
    int count = 0;
    // libedit would show the prompt first, and a Ctrl-D typed in that moment would be lost.
    libedit->set(editor_, EL_PREP_TERM, 1);
    mark_pastes(true);
    const char* line = libedit->gets(editor_, &count);
    mark_pastes(false);
    if (line == nullptr || interrupted_) {
      libedit->reset(editor_);
      std::fputc('\n', stderr);
      return interrupted_ ? std::optional<std::string>("") : std::nullopt;
    }
    text += line;
    if (!text.ends_with("\\\n")) break;
    text.erase(text.size() - 2, 1);
  }
  text = trim(text);
  if (HistEvent event{}; !text.empty()) {
    std::error_code ignored;
    std::filesystem::create_directories(history_file_.parent_path(), ignored);
    libedit->use_history(history_, &event, H_ENTER, text.c_str());
    libedit->use_history(history_, &event, H_SAVE, history_file_.c_str());
  }
  return text;
}

}  // namespace tenon::runs
