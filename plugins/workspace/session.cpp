#include "session.hpp"

#include <sys/file.h>

#include "disk/paths.hpp"
#include "draft/patch.hpp"
#include "undo/restore.hpp"
#include "watch/mount_plan.hpp"

namespace tenon::workspace {
namespace {

/// Starts the name of a /tmp that waits for the next session with the same `keep`.
constexpr std::string_view waiting_tmp = "tmp-of-";

std::string waiting_tmp_of(const Layout& layout, std::string_view keep) {
  return concat(layout.state, "/sessions/", waiting_tmp, digest(concat(layout.project_state(), '/', keep)));
}

/// A session holds a lock on its folder, so one without a lock is what a killed host left.
void sweep_abandoned(const std::string& sessions) {
  constexpr std::int64_t time_to_lock = 60'000'000'000;
  constexpr std::int64_t time_to_resume = time_to_lock * 60 * 48;
  for (const auto& [name, listed] : entries_of(sessions).value_or(Entries())) {
    const std::string path = child_of(sessions, name);
    const Descriptor folder = open_exact(path, O_RDONLY | O_DIRECTORY);
    const auto stamp = folder ? stamp_at(folder.get(), "") : std::nullopt;
    if (stamp &&
        stamp->modified + (name.starts_with(waiting_tmp) ? time_to_resume : time_to_lock) < clock_now() &&
        ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      remove_tree(path);
  }
}

bool is_file(const std::optional<Stamp>& stamp) {
  return stamp && !stamp->is_folder();
}

/// A link that a pattern names, or a nested repository's settings, can close a file anywhere in the project.
/// Where no shell may start, the project may be a whole disk, and the folders on the way have to do.
bool needs_survey(const Layout& layout, Purpose purpose) {
  return (purpose == Purpose::writing || std::ranges::any_of(layout.hiding_rules, &Rule::spans_folders)) &&
         check_root(layout);
}

}  // namespace

Session::Session(const Layout& layout)
    : layout_(layout),
      id_(random_token()),
      folder_(concat(layout.state, "/sessions/", id_)),
      virtual_files_(layout, folder_ + "/view") {}

Session::~Session() {
  if (!running_.empty()) std::ignore = catch_up();
  if (!folder_lock_) return;
  const std::string tmp = folder_ + "/tmp";
  if (!keep_.empty() && ::rmdir(tmp.c_str()) != 0) {
    ::utimensat(AT_FDCWD, tmp.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
    std::ignore = rename_exact(tmp, waiting_tmp_of(layout_, keep_));
  }
  remove_tree(folder_);
}

Result<> Session::make_own_folder() {
  const std::scoped_lock own(mutex_);
  if (folder_lock_) return {};
  sweep_abandoned(std::string(parent_of(folder_)));
  if (make_folders(folder_ + "/tmp", 0700)) folder_lock_ = open_exact(folder_, O_RDONLY | O_DIRECTORY);
  if (!folder_lock_)
    return fail(Code::unavailable, system_error("create", folder_).message,
                "Set TENON_HOME to a folder that can be written.");
  ::flock(folder_lock_.get(), LOCK_EX);
  return {};
}

Result<std::vector<Area>> Session::own_areas(const Link& link) {
  TENON_CHECK(make_own_folder());
  TENON_CHECK(virtual_files_.start(link));
  auto areas = virtual_files_.areas();
  areas.push_back({"/tmp", folder_ + "/tmp", {Access::writable, "the private /tmp"}});
  // The way to a project in the host's /tmp is no part of the private one.
  for (const Area& area : layout_.areas) {
    const auto steps = steps_to(area.path, "/");
    if (steps.size() > 2 && steps[0] == "/tmp") areas.push_back({steps[1], "", {Access::outside}});
  }
  return areas;
}

Result<> Session::begin(const Opening& opening, const Link& link) {
  TENON_CHECK(own_areas(link));
  drafting_ = opening.draft;
  if (drafting_ || (!opening.track && !opening.keep)) return {};
  const std::scoped_lock own(mutex_);
  guard_.emplace(layout_, true);
  tracked_.emplace();
  TENON_CHECK(catch_up());
  if (!opening.keep) return {};
  TENON_CHECK(keeper_.emplace(layout_, *opening.keep).start(guard_->tree(), guard_->survey().rules));
  keep_ = *opening.keep;
  std::ignore = rename_exact(waiting_tmp_of(layout_, keep_), folder_ + "/tmp", true);
  return {};
}

void Session::end(const Link& link, const Json& context) {
  {
    const std::scoped_lock own(mutex_);
    if (const auto checked = running_.empty() ? Result<>() : catch_up(); !checked)
      link.log_error(checked.error().message);
    running_.clear();
    for (const auto& reversal : guard_ ? guard_->take_reversals() : std::vector<Reversal>())
      link.log_warning(reversal.message);
    keeper_.reset();
  }
  const auto saved = virtual_files_.synchronise(link, false, context);
  if (saved) return;
  const std::string kept = concat(layout_.project_state(), "/quarantine/", id_);
  const bool moved = make_folders(parent_of(kept), 0700) && rename_exact(folder_ + "/view", kept);
  link.log_error(saved.error().message, moved ? concat("; the unsaved files are in ", kept) : "");
}

Result<> Session::catch_up(std::vector<std::string> vetted) {
  if (!guard_) return {};
  Suspicion suspicion{.agent = !running_.empty(), .vetted = std::move(vetted)};
  for (const auto& [name, unlock] : running_)
    suspicion.unlock.insert(suspicion.unlock.end(), unlock.begin(), unlock.end());
  TENON_TRY(deltas, guard_->check(suspicion));
  if (!tracked_) return {};
  Result<> outcome;
  for (const auto& [path, delta] : deltas) {
    const Ruling* ruling = strictest(guard_->survey().rules, path);
    if (ruling != nullptr && (ruling->access != Access::verb_only || ruling->owner == git_owner)) continue;
    const bool by_agent = suspicion.agent || suspicion.vets(path);
    if (by_agent) tracked_->try_emplace(path, delta).first->second.after = delta.after;
    if (keeper_ && outcome) outcome = keeper_->note(path, delta, by_agent);
  }
  return outcome;
}

Result<View> Session::view(const Call& call, Caller caller, Purpose purpose) {
  const Link link(call.abi(), call.id());
  const std::scoped_lock own(mutex_);
  if (!guard_ && needs_survey(layout_, purpose)) guard_.emplace(layout_, false);
  TENON_CHECK(catch_up());
  return View(
      layout_, link, std::move(caller), [this, link] { return own_areas(link); },
      guard_ ? guard_->survey().notable : Folders(), files_);
}

Result<> Session::apply_to_draft(const std::vector<Checked>& operations, const ProjectLock& held) {
  std::vector<const JailedPath*> paths;
  for (const Checked& checked : operations) {
    paths.push_back(&checked.path);
    if (checked.to) paths.push_back(&*checked.to);
  }
  const auto is_scratch = [&](const JailedPath* path) { return lies_in(path->real(), folder_ + "/tmp"); };
  if (std::ranges::all_of(paths, is_scratch)) return perform(operations, held);
  for (const JailedPath* path : paths) {
    if (lies_in(path->real(), layout_.root) && path->real() == path->path()) continue;
    return fail(Code::read_only, concat(path->shown(), " is outside the project, so a draft cannot hold it"),
                "Change the project's files alone, or /tmp alone.");
  }
  const std::scoped_lock own(mutex_);
  auto next = std::make_shared<Overlay>(*files_);
  TENON_CHECK(perform(operations, *next));
  files_ = std::move(next);
  return {};
}

Result<Diff> Session::diff() {
  if (!drafting_)
    return fail(Code::conflict, "this session is no draft", "Open one with workspace.open and `draft`.");
  const std::scoped_lock own(mutex_);
  return Diff{
      patch_of(*files_, Reader::program, [&](const std::string& real) { return layout_.shown(real); })};
}

Result<> Session::expect_changes(bool expected) {
  return keeper_ ? keeper_->set_busy(expected, guard_->tree()) : Result<>();
}

Result<> Session::apply(const std::vector<Checked>& operations, const ProjectLock& held) {
  if (drafting_) return apply_to_draft(operations, held);
  std::vector<std::string> paths;
  for (const Checked& checked : operations) {
    if (checked.spared) continue;
    paths.push_back(checked.path.path());
    if (checked.to) paths.push_back(checked.to->path());
  }
  const std::scoped_lock own(mutex_);
  TENON_CHECK(expect_changes(true));
  for (const auto& path : paths) {
    if (keeper_ && lies_in(path, layout_.root)) TENON_CHECK(keeper_->secure(path));
  }
  auto performed = perform(operations, held);
  // A failure from here on must not pass for a change that did not happen, and the next check meets it again.
  std::ignore = catch_up(performed ? std::move(paths) : std::vector<std::string>());
  std::ignore = expect_changes(!running_.empty());
  return performed;
}

Result<Undone> Session::undo(const View& view, const ProjectLock& held, const Undoing& input) {
  if (drafting_ && !input.dry_run)
    return fail(Code::read_only, "a draft session changes no file", "Undo from another session.");
  const std::scoped_lock own(mutex_);
  const bool is_own = keeper_ && keep_ == input.id;
  const Descriptor log = open_exact(History(layout_, input.id).log(), O_RDONLY);
  if (!is_own && log && ::flock(log.get(), LOCK_EX | LOCK_NB) != 0) {
    return fail(Code::conflict, concat('\'', input.id, "' is still running"),
                "Stop it, or wait for it to end.");
  }
  if (!is_own && log) TENON_CHECK(note_unnoted(layout_, History(layout_, input.id)));
  TENON_TRY(undone, restore(view, held, input));
  if (!is_own || input.dry_run) return undone;
  keeper_.reset();
  TENON_CHECK(catch_up());
  std::erase_if(*tracked_,
                [&](const auto& entry) { return !has(undone.skipped, layout_.shown(entry.first)); });
  TENON_CHECK(keeper_.emplace(layout_, keep_).start(guard_->tree(), guard_->survey().rules));
  return undone;
}

Result<MountPlan> Session::mounts(const MountQuery& query, const Link& link) {
  TENON_CHECK(check_root(layout_));
  TENON_TRY(extra, own_areas(link));
  auto areas = layout_.areas;
  areas.insert(areas.end(), extra.begin(), extra.end());
  const std::scoped_lock own(mutex_);
  if (!guard_) guard_.emplace(layout_, false);
  TENON_CHECK(catch_up());
  std::string summary = concat(id_, guard_->signature(), join(query.unlock, " "));
  for (const Area& area : extra) summary += concat(' ', area.path, name_of(area.ruling.access));
  MountPlan plan{.session = id_, .token = digest(summary), .storage = folder_};
  if (plan.token != query.known) {
    TENON_TRY(planned, plan_mounts(areas, guard_->survey(), query.unlock));
    plan.mounts = std::move(planned);
    for (Mount& mount : plan.mounts) {
      if (drafting_ && mount.kind == MountKind::writable && mount.path != "/tmp")
        mount.kind = MountKind::read_only;
    }
    for (const auto& [name, real] : layout_.aliases) plan.mounts.push_back({MountKind::link, name, real});
  }
  TENON_CHECK(expect_changes(true));
  running_[query.sandbox] = query.unlock;
  return plan;
}

Result<std::vector<Reversal>> Session::settle(const Settling& input) {
  const std::scoped_lock own(mutex_);
  if (!guard_) return {};
  TENON_CHECK(catch_up());
  if (input.idle || input.gone) running_.erase(input.sandbox);
  TENON_CHECK(expect_changes(!running_.empty()));
  return guard_->take_reversals();
}

Result<std::vector<Changed>> Session::changes() {
  const std::scoped_lock own(mutex_);
  std::vector<Changed> changed;
  for (const auto& [path, slot] : files_->slots()) {
    if (slot.differs())
      changed.push_back({layout_.shown(path), effect_of(slot.before.is_blob(), slot.now.is_blob())});
  }
  if (drafting_) return changed;
  if (!tracked_)
    return fail(Code::conflict, "this session does not track changes",
                "Open one with workspace.open, and put its handle in the run context.");
  TENON_CHECK(catch_up());
  for (const auto& [path, delta] : *tracked_) {
    if (is_file(delta.before) || is_file(delta.after))
      changed.push_back({layout_.shown(path), effect_of(is_file(delta.before), is_file(delta.after))});
  }
  return changed;
}

}  // namespace tenon::workspace
