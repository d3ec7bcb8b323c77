#include "session.hpp"

#include <sys/file.h>

#include <ranges>

#include "disk/paths.hpp"
#include "draft/patch.hpp"
#include "gate/mount_plan.hpp"
#include "tenon/contracts/host.hpp"
#include "undo/diff.hpp"
#include "undo/pruning.hpp"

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

/// Where no shell may start, the project may be a whole disk, and the folders on the way have to do.
bool needs_survey(const Layout& layout, Purpose purpose) {
  return (purpose == Purpose::writing || std::ranges::any_of(layout.hiding_rules, &Rule::spans_folders)) &&
         check_root(layout);
}

}  // namespace

Session::Session(Project& project)
    : project_(project),
      layout_(project.layout),
      id_(random_token()),
      folder_(concat(layout_.state, "/sessions/", id_)),
      virtual_files_(layout_, folder_ + "/view") {}

Session::~Session() {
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
  if (!layout_.is_apart) TENON_CHECK(virtual_files_.start(link));
  auto areas = virtual_files_.areas();
  areas.push_back({"/tmp", folder_ + "/tmp", {Access::writable, "the private /tmp"}});
  // The way to a project in the host's /tmp is no part of the private one.
  for (const Area& area : layout_.areas) {
    const auto steps = steps_to(area.path, "/");
    if (steps.size() > 2 && steps[0] == "/tmp") areas.push_back({steps[1], "", {Access::outside}});
  }
  return areas;
}

Result<> Session::begin(const Opening& opening, const Call& call) {
  const bool resumes = std::exchange(paused_, false);
  TENON_TRY(materializes, layout_.is_apart ? true : virtual_files_.freeze_guide(call));
  // A run that starts no shell needs no folder, which takes a tenth of a short one's time to make and remove.
  if (materializes || resumes || !opening.keep || stamp_of(waiting_tmp_of(layout_, *opening.keep)))
    TENON_CHECK(own_areas(call));
  if (resumes) TENON_CHECK(virtual_files_.restart(call));
  drafting_ = opening.draft;
  if (drafting_ || (!opening.track && !opening.keep && !opening.trial)) return {};
  std::optional<std::string> history;
  if (opening.trial) {
    TENON_TRY(trial, Trial::begin(layout_, call));
    trial_ = std::move(trial);
    history = Trial::folder_of(layout_);
  } else if (opening.keep) {
    TENON_CHECK(Trial::recover(layout_));
    history = History::folder_of(layout_, *opening.keep);
  }
  TENON_TRY(keeper, Keeper::open(layout_, history, {layout_.undo_bytes, opening.trial, opening.announce}));
  keeper_ = std::move(keeper);
  opener_ = call.info().from.value_or("");
  if (!opening.keep || opening.trial) return {};
  keep_ = *opening.keep;
  forget_diff(*keeper_->history());
  expire_histories(layout_);
  if (!resumes) std::ignore = rename_exact(waiting_tmp_of(layout_, keep_), folder_ + "/tmp", true);
  for (const auto& gate : gates()) gate->resume(keeper_);
  return {};
}

std::vector<std::shared_ptr<Gate>> Session::gates() {
  const std::scoped_lock own(mutex_);
  std::vector<std::shared_ptr<Gate>> found;
  for (const auto& [name, sandbox] : sandboxes_) {
    if (sandbox.gate) found.push_back(sandbox.gate);
  }
  return found;
}

bool Session::pause(const Link& link, const Json& context) {
  std::unique_lock own(mutex_);
  // Only a gate that masks can tell the user's files from others, and so hold a change back.
  const bool holds_back =
      std::ranges::all_of(sandboxes_, [](const auto& it) { return it.second.terms.masks; });
  own.unlock();
  if (keep_.empty() || !holds_back || !virtual_files_.synchronise(link, false, context)) return false;
  for (const auto& gate : gates()) gate->pause();
  own.lock();
  const auto keeper = std::exchange(keeper_, nullptr);
  own.unlock();
  announced_ = false;
  paused_ = true;
  return true;
}

std::shared_ptr<Keeper> Session::keeper() {
  const std::scoped_lock own(mutex_);
  return keeper_;
}

void Session::stop_keeping() {
  std::unique_lock own(mutex_);
  const auto keeper = std::exchange(keeper_, nullptr);
  const auto sandboxes = std::exchange(sandboxes_, {});
  own.unlock();
}

std::optional<Result<Undone>> Session::end_trial() {
  std::unique_lock own(mutex_);
  const auto trial = std::move(trial_);
  own.unlock();
  if (!trial) return std::nullopt;
  stop_keeping();
  return trial->end();
}

void Session::end(const Link& link, const Json& context) {
  if (const auto ended = end_trial(); ended && !*ended) link.log_error(ended->error().message);
  stop_keeping();
  const auto saved = virtual_files_.synchronise(link, false, context);
  if (saved) return;
  const std::string kept = concat(layout_.project_state(), "/quarantine/", id_);
  const bool moved = make_folders(parent_of(kept), 0700) && rename_exact(folder_ + "/view", kept);
  link.log_error(saved.error().message, moved ? concat("; the unsaved files are in ", kept) : "");
}

View Session::view(const Call& call, Caller caller, Purpose purpose) {
  const Link link(call.abi(), call.id());
  Folders notable = needs_survey(layout_, purpose) ? project_.survey.notable() : Folders();
  const std::scoped_lock own(mutex_);
  return View(
      layout_, link, std::move(caller), [this, link] { return own_areas(link); }, std::move(notable), files_);
}

Result<> Session::apply_to_draft(const std::vector<Checked>& operations, const ProjectLock& held) {
  std::vector<const JailedPath*> paths;
  for (const Checked& checked : operations) {
    paths.push_back(&checked.path);
    if (checked.to) paths.push_back(&*checked.to);
  }
  const auto is_scratch = [&](const JailedPath* path) { return lies_in(path->real(), folder_ + "/tmp"); };
  if (std::ranges::all_of(paths, is_scratch)) return perform(operations, held, nullptr);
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

Result<std::optional<Obstacle>> Session::apply(const std::vector<Checked>& operations,
                                               const ProjectLock& held, const Terms& terms) {
  const auto made = [] { return std::optional<Obstacle>(); };
  if (drafting_) return apply_to_draft(operations, held).map(made);
  for (const Checked& checked : operations) {
    for (const JailedPath& path : {checked.path, checked.to.value_or(checked.path)}) {
      if (terms.unasked && !terms.waived && path.real() == path.path() &&
          !lies_in(path.real(), layout_.root)) {
        return Obstacle{.cause = {Code::forbidden, concat(path.shown(), " is outside the project"),
                                  "Ask the user to make that change."}};
      }
    }
  }
  const auto keeping = keeper();
  Steps steps = keeping ? steps_of(operations, layout_.root) : Steps();
  if (steps.empty()) return perform(operations, held, nullptr).map(made);
  const auto locked = keeping->lock();
  keeping->look_again();
  if (auto obstacle = keeping->prepare(steps, terms)) return obstacle;
  const auto performed = perform(operations, held, keeping.get());
  keeping->finish(steps);
  return performed.map(made);
}

Result<> Session::overcome(const Obstacle& obstacle, const Call& call) {
  if (!obstacle.first_change) {
    const auto approved =
        call.use(host::approve, {concat("the change could not be undone, since ", obstacle.cause.message),
                                 Json::object({{"risk", "high"}}), true});
    if (approved) return {};
    TENON_CHECK(call.proceed());
    return fail(Code::forbidden,
                concat("a change was not approved that could not be undone: ", obstacle.cause.message),
                obstacle.cause.hint);
  }
  const std::scoped_lock one_at_a_time(announcing_);
  if (!announced_)
    TENON_CHECK(call.call<void>(first_change_kind, opener_, SessionId{id_}, {.module = opener_}));
  announced_ = true;
  if (const auto keeping = keeper()) {
    const auto locked = keeping->lock();
    keeping->stop_announcing();
  }
  return {};
}

Result<MountPlan> Session::mounts(const MountQuery& query, const Link& link) {
  if (!layout_.is_apart || has(layout_.areas | std::views::transform(&Area::path), layout_.root))
    TENON_CHECK(check_root(layout_));
  TENON_TRY(areas, own_areas(link));
  const bool masks = query.gate && !query.sees_secrets && !query.unconfined;
  const GateTerms terms{query.sandbox,
                        query.unlock,
                        query.gate && !drafting_,
                        (masks || !layout_.hiding_rules.empty()) && !query.unconfined,
                        query.unconfined,
                        masks,
                        query.asks,
                        folder_};
  if (terms.hides && !query.gate) {
    return fail(Code::forbidden, "a sandbox without a gate would see the hidden files",
                "Give `gate`, and load the plan's filter. Or use sandbox.run.");
  }
  std::string summary = concat(id_, join(query.unlock, " "));
  for (const Area& area : areas) summary += concat(' ', area.path, name_of(area.ruling.access));
  MountPlan plan{.session = id_, .token = digest(summary), .storage = folder_};
  if (plan.token == query.known) {
    if (const auto gate = gate_of(query.sandbox)) gate->begin_command(query.asks);
    return plan;
  }
  plan.mounts = plan_mounts(layout_, areas, terms, drafting_);
  const std::scoped_lock own(mutex_);
  if (query.unconfined ? keeper_ != nullptr : query.gate)
    plan.filter = gate_filter(terms.hides, !query.unconfined);
  sandboxes_[query.sandbox].terms = terms;
  return plan;
}

Result<> Session::attend(const std::string& sandbox, Descriptor listener, Descriptor alarm,
                         std::vector<std::string> shown) {
  const std::scoped_lock own(mutex_);
  const auto known = sandboxes_.find(sandbox);
  if (known == sandboxes_.end() || known->second.gate) {
    return fail(Code::conflict, concat("the sandbox '", sandbox, "' has no plan, or has a gate already"),
                "Call workspace.mounts first, and settle it as gone before it starts anew.");
  }
  known->second.terms.shown = std::move(shown);
  known->second.gate =
      std::make_shared<Gate>(project_, keeper_, known->second.terms, std::move(listener), std::move(alarm));
  return {};
}

std::shared_ptr<Gate> Session::gate_of(const std::string& sandbox) {
  const std::scoped_lock own(mutex_);
  const auto known = sandboxes_.find(sandbox);
  return known != sandboxes_.end() ? known->second.gate : nullptr;
}

std::vector<Reversal> Session::settle(const Settling& input) {
  const auto gate = gate_of(input.sandbox);
  if (input.gone) {
    const std::scoped_lock own(mutex_);
    sandboxes_.erase(input.sandbox);
  }
  return gate ? gate->end_command(input.idle) : std::vector<Reversal>();
}

Result<std::vector<Changed>> Session::changes() {
  std::vector<Changed> changed;
  if (drafting_) {
    const std::scoped_lock own(mutex_);
    for (const auto& [path, slot] : files_->slots()) {
      if (slot.differs())
        changed.push_back({layout_.shown(path), effect_of(slot.before.is_blob(), slot.now.is_blob())});
    }
    return changed;
  }
  const auto keeping = keeper();
  if (!keeping)
    return fail(Code::conflict, "this session does not track changes",
                "Open one with workspace.open, and put its handle in the run context.");
  const auto locked = keeping->lock();
  return changes_in(layout_, keeping->edits());
}

}  // namespace tenon::workspace
