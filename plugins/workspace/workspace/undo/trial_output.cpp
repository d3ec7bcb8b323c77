#include "undo/trial_output.hpp"

#include "disk/paths.hpp"
#include "disk/records.hpp"

namespace tenon::workspace {
namespace {

constexpr std::string_view trial_output_mark = "tenon trial output 1\n";

}  // namespace

void TrialOutput::load(const Marks& outdated) {
  const auto stamp = stamp_of(file());
  if (std::exchange(loaded_, stamp) == stamp) return;
  marks_.clear();
  const std::string text = read_file(file(), std::size_t{1} << 30).value_or("");
  for (const auto& [relative, mark] :
       parse_records<2, std::string_view>(after_mark(text, trial_output_mark, "").value_or(""))) {
    if (std::string path = child_of(layout_.root, relative); !outdated.contains(path))
      marks_[std::move(path)] = Mark::parse(mark);
  }
}

bool TrialOutput::holds(const std::string& path, const std::optional<Stamp>& stamp) {
  if (!stamp) return false;
  load();
  const auto found = marks_.find(path);
  return found != marks_.end() && found->second.fits(path, stamp);
}

void TrialOutput::add(const Marks& left) {
  if (left.empty()) return;
  load(left);
  loaded_.reset();
  std::string text(trial_output_mark);
  const auto append = [&](const std::string& path, const Mark& mark) {
    if (mark.type) text += record_text<2>({std::string(below(path, layout_.root)), mark.text()});
  };
  for (const auto& [path, mark] : left) append(path, mark);
  for (const auto& [path, mark] : marks_) {
    if (!left.contains(path) && mark.fits(path, stamp_of(path))) append(path, mark);
  }
  // Without it, these files only count as the user's.
  std::ignore = replace_file(file(), text, {.mode = 0600, .durable = false});
}

}  // namespace tenon::workspace
