#include "undo/migration.hpp"

#include <sys/file.h>

#include <cstring>
#include <unordered_map>

#include "disk/paths.hpp"
#include "disk/records.hpp"
#include "tenon/support/process.hpp"
#include "undo/history.hpp"

namespace tenon::workspace {
namespace {

constexpr std::string_view first_log_mark = "tenon undo log 1\n";
constexpr std::string_view last_command_mark = "tenon vigil 1\n";
constexpr std::size_t largest_first_file = std::size_t{1} << 30;

/// The former state of a path.
struct Original {
  /// absent, folder, link, blob, copy or lost.
  std::string source = "absent";
  /// A link's target, a blob's name, or "OFFSET SIZE" in the file of copies.
  std::string place;
  mode_t mode = 0;
};

struct FirstEdit {
  Original original;
  Mark left;
  bool mixed = false;
};

/// By path from the root.
using FirstEdits = std::map<std::string, FirstEdit>;

/// "", "folder", "link TARGET", "file MODE DIGEST" or "unread MODE INODE SIZE TIME".
Mark from_fingerprint(const std::string& path, std::string_view text) {
  const auto words = split(text, ' ');
  const auto mode = static_cast<mode_t>(words.size() > 1 ? number_in(words[1]) : 0);
  if (words[0] == "folder") return {FileType::folder, stamp_of(path).value_or(Stamp()).mode};
  if (text.starts_with("link ")) return {.type = FileType::link, .content = std::string(text.substr(5))};
  if (words[0] == "file" && words.size() == 3)
    return {
        .type = FileType::file, .mode = mode, .size = number_in(words[2]), .content = std::string(words[2])};
  if (words.size() != 5) return {};
  return {FileType::file, mode, 0, number_in(words[3]), static_cast<std::int64_t>(number_in(words[4]))};
}

/// When a command began, and when its host was killed. 0 stands for "not".
struct Window {
  std::int64_t began = 0;
  std::int64_t died = 0;
};

/// A killed host left a list of what was where. A file's change time tells whether its last command changed
/// it.
class Inquest {
 public:
  Inquest(const Layout& layout, Window window, FirstEdits& edits, std::string_view records)
      : layout_(layout), window_(window), edits_(edits) {
    for (const auto& [path, source, place, mode, ignored] : parse_records<5>(records)) {
      before_[path] = {source, place, static_cast<mode_t>(number_in(mode))};
      if (!ignored.empty()) ignored_.insert(path);
    }
  }

  void add_findings() {
    walk_tree(layout_.root, [&](const std::string& path, const Stamp& /*listed*/) {
      const std::string relative = layout_.shown(path);
      if (leaf_of(path) == ".git" || ignored_.contains(relative)) return false;
      const auto stamp = stamp_of(path);
      // One that came with a moved folder keeps its old time.
      if (stamp && !was_there(relative) && stamp->changed <= window_.died) found_.insert(relative);
      return ::access(path.c_str(), R_OK) == 0;
    });
    for (const auto& [relative, original] : before_) look_for(relative);
    for (const auto& [relative, edit] : edits_) look_for(relative);
    for (const std::string& relative : found_) {
      const std::string path = child_of(layout_.root, relative);
      edits_.try_emplace(relative, FirstEdit{before_[relative]}).first->second.left =
          Mark::of(path, stamp_of(path), true);
    }
  }

 private:
  bool was_there(const std::string& relative) const {
    if (const auto edit = edits_.find(relative); edit != edits_.end())
      return edit->second.left.type.has_value();
    const auto known = before_.find(relative);
    return known != before_.end() && known->second.source != "absent";
  }

  void look_for(const std::string& relative) {
    if (!was_there(relative)) return;
    std::string path = child_of(layout_.root, relative);
    auto stamp = stamp_of(path);
    if (stamp) {
      const bool same_folder =
          stamp->is_folder() && (!before_.contains(relative) || before_[relative].source == "folder");
      if (!same_folder && stamp->changed >= window_.began && stamp->changed <= window_.died)
        found_.insert(relative);
      return;
    }
    // A removal shows only in the folder above. To bring back a file that the user removed loses nothing.
    while (!stamp && path != layout_.root) stamp = stamp_of(path = parent_of(path));
    if (stamp && stamp->changed >= window_.began) found_.insert(relative);
  }

  const Layout& layout_;
  Window window_;
  FirstEdits& edits_;
  std::map<std::string, Original> before_;
  std::set<std::string> ignored_;
  std::set<std::string> found_;
};

Result<> add_last_command(const Layout& layout, const std::string& path, FirstEdits& edits) {
  const Descriptor file = open_exact(path, O_RDONLY);
  if (!file) return {};
  ::flock(file.get(), LOCK_EX);  // The host's watchdog holds it until it has written.
  TENON_TRY(text, read_all(file.get(), path, largest_first_file));
  TENON_TRY(kept, after_mark(text, last_command_mark, path));
  Window window;
  if (kept.size() >= sizeof window) std::memcpy(&window, kept.data(), sizeof window);
  // Without the time of death, as after a power cut, no change can be told from the user's.
  if (window.began != 0 && window.died != 0)
    Inquest(layout, window, edits, kept.substr(sizeof window)).add_findings();
  return {};
}

/// Git runs unconfined here, so it is only asked what its objects hold: it applies no filter, and fetches
/// nothing.
Result<std::string> run_git(const Layout& layout, const std::vector<std::string>& arguments,
                            std::string_view input) {
  const char* variable = std::getenv("PATH");
  std::string folders;
  for (const auto folder : split(variable != nullptr ? variable : "", ':')) {
    if (folder.starts_with('/') && area_of(layout.areas, real_path(folder)) == nullptr)
      folders += concat(folder, ':');
  }
  const auto git = find_program("git", folders + "/usr/bin");
  if (!git) return fail(Code::unavailable, "git is not installed", "Install git.");
  Launch launch{.arguments = {*git, "--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false", "-c",
                              "core.hooksPath=/dev/null"},
                .environment = {"HOME=" + layout.home, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1",
                                "GIT_ALLOW_PROTOCOL="},
                .folder = layout.root};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  TENON_TRY(ran, run_process(std::move(launch), {.input = input,
                                                 .timeout = std::chrono::minutes(2),
                                                 .output_limit = std::size_t{4} << 30}));
  if (ran.status != 0 || ran.truncated)
    return fail(Code::unavailable, concat("git ", arguments.front(), " failed: ", trim(ran.err)),
                "Check the repository with git fsck.");
  return std::move(ran.out);
}

using Blobs = std::unordered_map<std::string, std::string>;

/// A blob that git no longer has is left out.
Result<Blobs> read_blobs(const Layout& layout, const FirstEdits& edits) {
  std::string names;
  for (const auto& [path, edit] : edits)
    names += edit.original.source == "blob" ? edit.original.place + '\n' : "";
  Blobs blobs;
  if (names.empty()) return blobs;
  TENON_TRY(output, run_git(layout, {"cat-file", "--batch"}, names));
  for (std::string_view rest = output; !rest.empty();) {
    const auto line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    const auto header = split(line, ' ');
    if (header.size() != 3) continue;
    const auto content = rest.substr(0, number_in(header[2]));
    blobs.emplace(header[0], content);
    rest.remove_prefix(std::min(rest.size(), content.size() + 1));
  }
  return blobs;
}

std::optional<std::string> former_content(const Original& original, const Blobs& blobs, int copies) {
  if (const auto blob = blobs.find(original.place); blob != blobs.end()) return blob->second;
  if (original.source != "copy") return std::nullopt;
  const auto numbers = split(original.place, ' ');
  std::string content(number_in(numbers.back()), '\0');
  const auto count =
      ::pread(copies, content.data(), content.size(), static_cast<off_t>(number_in(numbers[0])));
  return std::cmp_equal(count, content.size()) ? std::optional(std::move(content)) : std::nullopt;
}

}  // namespace

Result<bool> migrate_from_first_format(const Layout& layout, const std::string& folder, int log) {
  std::string start(first_log_mark.size(), '\0');
  if (::pread(log, start.data(), start.size(), 0) < 0 || start != first_log_mark) return false;
  TENON_TRY(text, read_all(log, folder, largest_first_file));
  FirstEdits edits;
  for (const auto& [path, source, place, mode, left, mixed] :
       parse_records<6>(std::string_view(text).substr(first_log_mark.size()))) {
    edits[path] = {{source, place, static_cast<mode_t>(number_in(mode))},
                   from_fingerprint(child_of(layout.root, path), left),
                   !mixed.empty()};
  }
  TENON_CHECK(add_last_command(layout, folder + "/vigil", edits));
  TENON_TRY(blobs, read_blobs(layout, edits));
  const Descriptor copies = open_exact(folder + "/copies", O_RDONLY);

  std::string records(log_mark);
  std::size_t count = 0;
  for (const auto& [relative, first] : edits) {
    const auto& [source, place, mode] = first.original;
    Edit edit{.left = first.left, .mixed = first.mixed};
    if (source == "folder") {
      edit.before = {FileType::folder, mode};
    } else if (source == "link") {
      edit.before = {.type = FileType::link, .content = place};
    } else if (const auto content = former_content(first.original, blobs, copies.get())) {
      edit.before = {
          .type = FileType::file, .mode = mode, .size = content->size(), .content = digest(*content)};
      edit.keeping = Keeping::stored;
      edit.file = std::to_string(++count);
      TENON_CHECK(replace_file(concat(folder, "/files/", edit.file), *content, {.mode = 0600}));
    } else if (source != "absent") {
      edit.before = {FileType::file, mode};
      edit.keeping = Keeping::lost;
    }
    records += record_of(layout.root, child_of(layout.root, relative), edit);
  }
  // Until this rename, all is as the first format left it.
  TENON_CHECK(replace_file(folder + "/log", records));
  for (const char* name : {"/copies", "/vigil"}) ::unlink((folder + name).c_str());
  return true;
}

}  // namespace tenon::workspace
