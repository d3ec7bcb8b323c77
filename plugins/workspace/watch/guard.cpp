#include "watch/guard.hpp"

#include "disk/paths.hpp"
#include "view/view.hpp"

namespace tenon::workspace {
namespace {

bool needs_index(const Layout& layout, const std::string& folder) {
  if (has(layout.busy_folders, folder)) return false;
  const auto parent = parent_of(folder);
  const std::string name = leaf_of(folder);
  bool wanted = !in_git_folder(parent, layout.root);
  for (const Rule& rule : layout.rules) {
    if (rule.ruling().access == Access::hidden && rule.fits(name) && rule.applies_in(parent)) return false;
    wanted = wanted || rule.reaches_into(folder);
  }
  return wanted;
}

std::optional<std::string> search_disk(const std::string& folder, const Stamp& wanted) {
  auto entries = entries_of(folder);
  if (!entries) reopen_folder(folder);
  for (const auto& [name, listed] : entries ? *entries : entries_of(folder).value_or(Entries())) {
    if (!listed.is_folder()) continue;
    std::string path = child_of(folder, name);
    if (const auto stamp = stamp_of(path); stamp && stamp->same_entry(wanted)) return path;
    if (auto found = search_disk(path, wanted)) return found;
  }
  return std::nullopt;
}

bool is_still(const std::string& path, const Stamp& stamp) {
  const auto now = stamp_of(path);
  return now && now->same_entry(stamp);
}

/// Renames, although an agent has taken the permissions off the folders.
bool force_rename(const std::string& from, const std::string& to, const std::string& root) {
  if (rename_exact(from, to)) return true;
  if (errno != EACCES) return false;
  for (const auto& path : {from, to}) {
    if (!lies_in(path, root)) continue;
    for (const auto& step : steps_to(path, parent_of(root))) reopen_folder(step);
  }
  return rename_exact(from, to);
}

}  // namespace

bool Suspicion::vets(std::string_view path) const {
  return std::ranges::any_of(vetted,
                             [&](const auto& own) { return lies_in(path, own) || lies_in(own, path); });
}

Guard::Guard(const Layout& layout, bool contents)
    : layout_(layout), tree_(layout.root, contents, [&layout](const std::string& folder) {
        return needs_index(layout, folder);
      }) {
  // Otherwise Tenon's first write there would look like an agent's.
  for (const auto& folder : layout.busy_folders) {
    if (lies_in(folder, layout.root)) make_folders(folder, 0700);
  }
}

Result<Deltas> Guard::check(const Suspicion& suspicion) {
  const auto started = clock_now();
  TENON_CHECK(tree_.poll(suspicion.agent));
  // A background process may go on meanwhile. What it does after the last round, the next check finds.
  constexpr int most_rounds = 8;
  for (int round = 0; suspicion.agent; ++round) {
    const auto reversed = reversals_.size();
    TENON_CHECK(return_parents(suspicion));
    TENON_CHECK(restore_links(suspicion));
    TENON_CHECK(remove_intruders(suspicion));
    if (reversals_.size() == reversed) break;
    if (round == most_rounds) {
      return fail(Code::conflict,
                  concat("a running process keeps changing ", reversals_.back().path, " against the rules"),
                  "Stop that process.");
    }
    TENON_CHECK(tree_.poll(true));
  }
  if (survey_is_stale()) {
    survey_ = Survey::take(layout_, tree_);
    signature_ = survey_.signature();
    links_.clear();
    for (const auto& [path, entry] : all_below(survey_.guarded, layout_.root)) {
      if (entry.target) links_.push_back(path);
    }
  }
  checked_at_ = started;
  return tree_.take_deltas();
}

bool Guard::survey_is_stale() const {
  const auto matters = [&](const auto& entry) {
    const std::string& path = entry.first;
    if (survey_.guarded.contains(path) || survey_.parents.contains(path)) return true;
    const std::string name = leaf_of(path);
    const bool link = entry.second.after && entry.second.after->type == FileType::link;
    return std::ranges::any_of(survey_.rules, [&](const Rule& rule) {
      return (rule.fits(name) && rule.applies_in(parent_of(path))) || (link && lies_in(rule.base(), path));
    });
  };
  return signature_.empty() || survey_.sealed != tree_.sealed() ||
         std::ranges::any_of(tree_.deltas(), matters) || std::ranges::any_of(links_, [&](const auto& path) {
           return link_target(path) != survey_.guarded.at(path).target;
         });
}

std::optional<std::string> Guard::locate(const Stamp& folder) const {
  for (const auto& [path, delta] : tree_.deltas()) {
    if (delta.after && delta.after->same_entry(folder) && is_still(path, folder)) return path;
  }
  return search_disk(layout_.root, folder);
}

Result<> Guard::return_parents(const Suspicion& suspicion) {
  if (std::ranges::none_of(tree_.deltas(),
                           [&](const auto& entry) { return survey_.parents.contains(entry.first); }))
    return {};
  for (const auto& [path, stamp] : survey_.parents) {
    if (is_still(path, stamp) || suspicion.vets(path)) continue;
    const auto held = all_below(survey_.guarded, path);
    const auto reason = std::ranges::find_if(
        held, [&](const auto& entry) { return survey_.boundary(entry.first, suspicion.unlock) != nullptr; });
    // A folder that holds a mount can be moved but not removed, so if it is gone, the user removed it.
    const auto place = reason != held.end() ? locate(stamp) : std::nullopt;
    if (!place) continue;
    const Ruling& ruling = *survey_.boundary(reason->first, suspicion.unlock);
    TENON_CHECK(put_back(*place, path, ruling));
    reversals_.push_back(
        {layout_.shown(reason->first),
         concat(layout_.shown(*place), " was moved back to ", layout_.shown(path), ": it holds ",
                layout_.shown(reason->first), ", which is ", describe(ruling)),
         ruling.hint});
  }
  return tree_.poll(true);
}

Result<> Guard::restore_links(const Suspicion& suspicion) {
  for (const std::string& path : links_) {
    const auto& target = survey_.guarded.at(path).target;
    if (link_target(path) == target || suspicion.vets(path)) continue;
    const Ruling* ruling = survey_.boundary(path, suspicion.unlock);
    if (ruling == nullptr) continue;
    TENON_CHECK(clear_way(path, *ruling));
    if (!make_link(path, *target)) return fail(system_error("restore", layout_.shown(path)));
    reversals_.push_back(
        {layout_.shown(path),
         concat("the link ", layout_.shown(path), " was restored: it is ", describe(*ruling)), ruling->hint});
  }
  return {};
}

Result<> Guard::remove_intruders(const Suspicion& suspicion) {
  for (const auto& [path, delta] : tree_.deltas()) {
    // No process in a sandbox can replace or rename what is mounted there.
    if (!delta.after || survey_.guarded.contains(path) || suspicion.vets(path)) continue;
    // The git tools make no repository, so a new one is the work of a shell that ran beside them.
    const Ruling* ruling = survey_.boundary(path, path.ends_with("/.git") ? Owners() : suspicion.unlock);
    // A link on the way to a protected name would give that name to any file.
    for (const Rule& rule : survey_.rules) {
      if (ruling != nullptr || delta.after->type != FileType::link) break;
      if (lies_in(rule.base(), path) &&
          strictest(survey_.rules, parent_of(path), suspicion.unlock) == nullptr)
        ruling = &rule.ruling();
    }
    const auto now = ruling != nullptr ? stamp_of(path) : std::nullopt;
    if (!now) continue;
    const auto origin = std::ranges::find_if(tree_.deltas(), [&](const auto& other) {
      const auto& before = other.second.before;
      return before && !other.second.after && is_same(*before, *now);
    });
    const bool moved = origin != tree_.deltas().end();
    if (moved && now->type != FileType::link && survey_.guarded.contains(origin->first)) continue;
    const std::string cause = concat("that path is ", describe(*ruling));
    if (moved && force_rename(path, origin->first, layout_.root)) {
      reversals_.push_back(
          {layout_.shown(path),
           concat(layout_.shown(path), " was moved back to ", layout_.shown(origin->first), ": ", cause),
           ruling->hint});
    } else {
      TENON_CHECK(quarantine(path, cause, *ruling));
    }
  }
  return {};
}

Result<> Guard::put_back(const std::string& from, const std::string& to, const Ruling& ruling) {
  // What is in its way may hold it.
  const std::string aside = staging_path(child_of(layout_.root, "aside"));
  if (!force_rename(from, aside, layout_.root)) return fail(system_error("move back", layout_.shown(from)));
  TENON_CHECK(clear_way(to, ruling));
  if (!force_rename(aside, to, layout_.root))
    return fail(system_error("move back", concat(layout_.shown(aside), " to ", layout_.shown(to))));
  return {};
}

Result<> Guard::clear_way(const std::string& path, const Ruling& ruling) {
  reopen_folder(layout_.root);
  for (const auto& step : steps_to(path, layout_.root)) {
    const auto stamp = stamp_of(step);
    if (stamp && (step == path || !stamp->is_folder()))
      TENON_CHECK(quarantine(step, "it took the place of a protected path", ruling));
    if (step != path && !make_folder(step)) reopen_folder(step);
  }
  return {};
}

bool Guard::is_same(const Stamp& before, const Stamp& now) const {
  // A new file may get the inode of one that was just deleted.
  return before.same_entry(now) && (before.detailed || (now.born != 0 && now.born < checked_at_));
}

bool Guard::return_contents(const std::string& real, const Reversal& cause, const std::string& vacated,
                            const Departures& departures) {
  const auto now = departures.empty() ? std::nullopt : stamp_of(real);
  if (!now) return false;
  for (auto [each, end] = departures.equal_range(now->inode); each != end; ++each) {
    const auto& [origin, delta] = *each->second;
    if (!is_same(*delta.before, *now) || lies_in(origin, vacated) || survey_.guarded.contains(origin))
      continue;
    if (!make_folders(parent_of(origin)) || !force_rename(real, origin, layout_.root)) continue;
    reversals_.push_back(
        {cause.path, concat(cause.path, " was moved back to ", layout_.shown(origin), ": ", cause.message),
         cause.hint});
    return true;
  }
  if (!now->is_folder()) return false;
  for (const auto& [name, listed] : entries_of(real).value_or(Entries())) {
    if (listed.is_folder() || departures.contains(listed.inode))
      return_contents(child_of(real, name), {concat(cause.path, '/', name), cause.message, cause.hint},
                      vacated, departures);
  }
  return false;
}

Result<> Guard::quarantine(const std::string& path, const std::string& cause, const Ruling& ruling) {
  const std::string shown = layout_.shown(path);
  // The new name makes it harmless at once, also where the state folder is full or on another disk.
  const std::string aside = staging_path(path);
  if (!force_rename(path, aside, layout_.root))
    return errno == ENOENT ? Result<>() : fail(system_error("remove", shown));
  Departures departures;
  for (const auto& entry : tree_.deltas()) {
    if (entry.second.before) departures.emplace(entry.second.before->inode, &entry);
  }
  if (return_contents(aside, {shown, cause, ruling.hint}, path, departures)) return {};
  std::string kept = concat(layout_.project_state(), "/quarantine/", random_token(), '/', leaf_of(path));
  if (!make_folders(parent_of(kept), 0700) || !force_rename(aside, kept, layout_.root)) {
    using std::filesystem::copy_options;
    std::error_code fault;
    std::filesystem::copy(aside, kept, copy_options::recursive | copy_options::copy_symlinks, fault);
    remove_tree(fault ? kept : aside);
    if (fault) kept = aside;
  }
  reversals_.push_back(
      {shown, concat("the new ", shown, " was moved to ", kept, ": ", cause), ruling.hint, kept});
  return {};
}

}  // namespace tenon::workspace
