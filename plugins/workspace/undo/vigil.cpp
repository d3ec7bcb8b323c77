#include "undo/vigil.hpp"

#include <sys/file.h>

#include <cstring>

#include "disk/paths.hpp"
#include "disk/records.hpp"

namespace tenon::workspace {
namespace {

constexpr std::string_view vigil_mark = "tenon vigil 1\n";

/// It comes after the mark, and the records follow. 0 stands for "not".
struct Window {
  std::int64_t began = 0;
  std::int64_t died = 0;
};

constexpr off_t place_of_began = vigil_mark.size() + offsetof(Window, began);
constexpr off_t place_of_died = vigil_mark.size() + offsetof(Window, died);

/// The sandbox's processes outlive the host by a moment.
constexpr std::int64_t time_to_die = 10'000'000;

std::string vigil_path(const History& history) {
  return history.folder() + "/vigil";
}

/// A file's change time tells whether it was last changed within the window. What changed later is the
/// user's.
class Inquest {
 public:
  Inquest(const Layout& layout, Window window, Edits edits, std::string_view records)
      : layout_(layout), window_(window), edits_(std::move(edits)) {
    for (const auto& [path, source, place, mode, ignored] : parse_records<5>(records)) {
      before_[path] = {enum_named<Source>(source).value_or(Source::lost), place,
                       static_cast<mode_t>(number_in(mode))};
      if (!ignored.empty()) ignored_.insert(path);
    }
  }

  std::string findings() {
    walk(layout_.root);
    for (const auto& [relative, original] : before_) look_for(relative);
    for (const auto& [relative, edit] : edits_) {
      if (!before_.contains(relative)) look_for(relative);
    }
    return std::move(found_);
  }

 private:
  bool was_there(const std::string& relative) const {
    if (const auto edit = edits_.find(relative); edit != edits_.end()) return !edit->second.left.empty();
    const auto known = before_.find(relative);
    return known != before_.end() && known->second.source != Source::absent;
  }

  void note(const std::string& relative) {
    Edit edit = edits_.contains(relative) ? edits_[relative]
                                          : Edit{before_.contains(relative) ? before_[relative] : Original{}};
    edit.left = fingerprint(child_of(layout_.root, relative));
    found_ += History::record(relative, edit);
  }

  void walk(const std::string& folder) {
    for (const auto& [name, listed] : entries_of(folder).value_or(Entries())) {
      const std::string path = child_of(folder, name);
      const std::string relative = layout_.shown(path);
      if (name == ".git" || ignored_.contains(relative)) continue;
      const auto stamp = stamp_of(path);
      // One that came with a moved folder keeps its old time.
      if (stamp && !was_there(relative) && stamp->changed <= window_.died) note(relative);
      if (stamp && stamp->is_folder()) walk(path);
    }
  }

  void look_for(const std::string& relative) {
    if (!was_there(relative)) return;
    std::string path = child_of(layout_.root, relative);
    auto stamp = stamp_of(path);
    if (stamp) {
      const bool same_folder =
          stamp->is_folder() && (!before_.contains(relative) || before_[relative].source == Source::folder);
      if (!same_folder && stamp->changed >= window_.began && stamp->changed <= window_.died) note(relative);
      return;
    }
    // A removal shows only in the folder above. To bring back a file that the user removed loses nothing.
    while (!stamp && path != layout_.root) stamp = stamp_of(path = parent_of(path));
    if (stamp && stamp->changed >= window_.began) note(relative);
  }

  const Layout& layout_;
  Window window_;
  Edits edits_;
  std::map<std::string, Original> before_;
  std::set<std::string> ignored_;
  std::string found_;
};

}  // namespace

Result<std::unique_ptr<Vigil>> Vigil::start(const History& history, std::string_view listing) {
  std::unique_ptr<Vigil> vigil(new Vigil(vigil_path(history)));
  vigil->file_ = open_exact(vigil->path_, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  const int file = vigil->file_.get();
  if (!vigil->file_ || ::flock(file, LOCK_EX) != 0) return fail(system_error("write", vigil->path_));
  TENON_CHECK(write_all(file, concat(vigil_mark, std::string(sizeof(Window), '\0'), listing), vigil->path_));
  vigil->watchdog_.emplace(file, [file] {
    const std::int64_t died = clock_now() + time_to_die;
    std::ignore = ::pwrite(file, &died, sizeof died, place_of_died);
  });
  return vigil;
}

Vigil::~Vigil() {
  ::unlink(path_.c_str());
}

std::string Vigil::record(const std::string& relative, const Original& original, bool ignored) {
  return record_text<5>({relative, std::string(name_of(original.source)), original.place,
                         std::to_string(original.mode), ignored ? "ignored" : ""});
}

Result<> Vigil::amend(const std::string& relative, const Original& original) {
  return write_all(file_.get(), record(relative, original), path_);
}

void Vigil::set_busy(bool busy) {
  if (std::exchange(busy_, busy) == busy) return;
  const std::int64_t began = busy ? clock_now() : 0;
  std::ignore = ::pwrite(file_.get(), &began, sizeof began, place_of_began);
}

Result<> note_unnoted(const Layout& layout, const History& history) {
  const std::string path = vigil_path(history);
  const Descriptor file = open_exact(path, O_RDONLY);
  if (!file) return {};
  ::flock(file.get(), LOCK_EX);  // The watchdog holds it until it has written.
  TENON_TRY(text, read_all(file.get(), path, std::size_t{1} << 30));
  TENON_TRY(kept, after_mark(text, vigil_mark, path));
  Window window;
  if (kept.size() >= sizeof window) std::memcpy(&window, kept.data(), sizeof window);
  // Without the time of death, as after a power cut, no change can be told from the user's.
  if (window.began != 0 && window.died != 0) {
    TENON_TRY(edits, history.read());
    TENON_CHECK(
        history.append(Inquest(layout, window, std::move(edits), kept.substr(sizeof window)).findings()));
  }
  ::unlink(path.c_str());
  return {};
}

}  // namespace tenon::workspace
