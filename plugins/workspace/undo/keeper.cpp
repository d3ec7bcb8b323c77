#include "undo/keeper.hpp"

#include <sys/file.h>

#include "disk/paths.hpp"
#include "undo/git_blobs.hpp"

namespace tenon::workspace {
namespace {

constexpr std::uint64_t largest_copy = std::uint64_t{64} << 20;
constexpr std::uint64_t first_copies_budget = std::uint64_t{512} << 20;

void sweep_expired(std::string_view histories) {
  constexpr std::int64_t thirty_days = std::int64_t{30} * 86'400 * 1'000'000'000;
  for (const auto& [name, listed] : entries_of(histories).value_or(Entries())) {
    const std::string folder = child_of(histories, name);
    const Descriptor log = open_exact(folder + "/log", O_RDONLY);
    const auto stamp = log ? stamp_at(log.get(), "") : std::nullopt;
    if (stamp && stamp->modified + thirty_days < clock_now() && ::flock(log.get(), LOCK_EX | LOCK_NB) == 0)
      remove_tree(folder);
  }
}

}  // namespace

Keeper::~Keeper() {
  if (!started_) return;
  std::map<off_t, off_t> needed;
  for (const auto& [path, edit] : edits_) {
    if (edit.original.source != Source::copy) continue;
    const auto [offset, size] = span_of(edit.original);
    needed[offset] = std::max(needed[offset], offset + size);
  }
  // Holes leave the log's offsets valid.
  off_t end = 0;
  for (const auto& [first, last] : needed) {
    if (first > end) ::fallocate(copies_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, end, first - end);
    end = std::max(end, last);
  }
  std::ignore = ::ftruncate(copies_.get(), end);
}

Result<> Keeper::start(const Tree& tree, const Rules& rules) {
  const auto append_to = [](const std::string& path) {
    return open_exact(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
  };
  if (make_folders(history_.folder(), 0700)) log_ = append_to(history_.log());
  if (log_) copies_ = append_to(history_.copies());
  if (!copies_) return fail(system_error("write", history_.folder()));
  if (::flock(log_.get(), LOCK_EX | LOCK_NB) != 0) {
    return fail(Code::conflict, "a running session already keeps its changes under that id",
                "Wait for it to end.");
  }
  TENON_CHECK(note_unnoted(layout_, history_));
  TENON_CHECK(history_.append({}));
  TENON_TRY(earlier, history_.read());
  edits_ = std::move(earlier);
  started_ = true;
  sweep_expired(parent_of(history_.folder()));
  for (auto& [path, edit] : edits_) edit.mixed |= fingerprint(child_of(layout_.root, path)) != edit.left;

  GitKnowledge git = ask_git(layout_, tree);
  ignored_ = std::move(git.ignored_folders);
  std::vector<std::pair<std::string, Stamp>> wanted;
  for (const auto& [folder, contents] : tree.folders()) {
    if (in_git_folder(folder, layout_.root) || is_ignored(folder)) continue;
    for (const auto& [name, stamp] : contents.entries) {
      std::string path = child_of(folder, name);
      if (const auto blob = git.blobs.find(path); blob != git.blobs.end()) {
        originals_[std::move(path)] = {Source::blob, std::move(blob->second)};
      } else if (const Ruling* ruling = strictest(rules, path);
                 ruling == nullptr || ruling->access == Access::verb_only) {
        wanted.emplace_back(std::move(path), stamp);
      }
    }
  }
  std::ranges::sort(wanted, {}, [](const auto& file) { return file.second.size; });
  std::uint64_t spent = 0;
  for (const auto& [path, stamp] : wanted) {
    spent += stamp.type == FileType::file ? stamp.size : 0;
    if (spent > first_copies_budget) break;
    TENON_CHECK(copy(path, stamp));
  }
  return {};
}

Original Keeper::original_of(const std::string& path, const std::optional<Stamp>& stamp) const {
  if (!stamp) return {};
  const auto secured = originals_.find(path);
  Original original = secured != originals_.end() ? secured->second : Original{Source::lost};
  if (stamp->is_folder()) original = {Source::folder};
  original.mode = stamp->mode;
  return original;
}

Result<> Keeper::set_busy(bool busy, const Tree& tree) {
  if (busy && !vigil_) {
    std::string listing;
    for (const auto& [folder, contents] : tree.folders()) {
      if (in_git_folder(folder, layout_.root) || is_ignored(folder)) continue;
      for (const auto& [name, stamp] : contents.entries) {
        const std::string path = child_of(folder, name);
        if (name != ".git")
          listing += Vigil::record(layout_.shown(path), original_of(path, stamp), ignored_.contains(path));
      }
    }
    TENON_TRY(started, Vigil::start(history_, listing));
    vigil_ = std::move(started);
  }
  if (vigil_) vigil_->set_busy(busy);
  return {};
}

bool Keeper::is_ignored(std::string_view path) const {
  for (; path.size() > layout_.root.size(); path = parent_of(path)) {
    if (ignored_.contains(path)) return true;
  }
  return false;
}

Result<> Keeper::copy(const std::string& path, const Stamp& stamp) {
  if (stamp.type == FileType::link) {
    if (auto target = link_target(path)) originals_[path] = {Source::link, std::move(*target)};
  }
  if (stamp.type != FileType::file) return {};
  const auto content = read_exact(path, path, largest_copy);
  if (!content) return {};
  const auto offset = ::lseek(copies_.get(), 0, SEEK_END);
  TENON_CHECK(write_all(copies_.get(), *content, history_.copies()));
  originals_[path] = {Source::copy, concat(offset, ' ', content->size())};
  return {};
}

Result<> Keeper::secure(const std::string& path) {
  const auto stamp = stamp_of(path);
  if (!stamp || originals_.contains(path)) return {};
  if (!stamp->is_folder()) {
    if (edits_.contains(layout_.shown(path))) return {};
    TENON_CHECK(copy(path, *stamp));
    return vigil_ ? vigil_->amend(layout_.shown(path), original_of(path, stamp)) : Result<>();
  }
  for (const auto& [name, listed] : entries_of(path).value_or(Entries()))
    TENON_CHECK(secure(child_of(path, name)));
  return {};
}

Result<> Keeper::note(const std::string& path, const Delta& delta, bool by_agent) {
  const std::string relative = layout_.shown(path);
  auto edit = edits_.find(relative);
  if (!by_agent) {
    if (edit != edits_.end()) {
      edit->second.mixed |= fingerprint(path) != edit->second.left;
      return {};
    }
    originals_.erase(path);
    if (is_ignored(path)) return {};
    if (delta.after) TENON_CHECK(copy(path, *delta.after));
    return vigil_ ? vigil_->amend(relative, original_of(path, delta.after)) : Result<>();
  }
  if (edit == edits_.end()) edit = edits_.emplace(relative, Edit{original_of(path, delta.before)}).first;
  edit->second.left = fingerprint(path);
  return write_all(log_.get(), History::record(relative, edit->second), history_.log());
}

}  // namespace tenon::workspace
