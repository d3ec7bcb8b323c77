#include "disk/paths.hpp"
#include "draft/patch.hpp"
#include "services/services.hpp"
#include "sessions.hpp"
#include "tenon/contracts/agent.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::workspace {
namespace {

Result<std::shared_ptr<ProjectLock>> wait_for_lock(const Session& current, const Call& call) {
  TENON_TRY(taken, ProjectLock::take(current.layout(), &call));
  return std::make_shared<ProjectLock>(std::move(taken));
}

Result<Lock> lock_project(const Nothing& /*input*/, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  TENON_TRY(taken, wait_for_lock(*current, call));
  TENON_TRY(handle, call.hold(std::move(taken), {.for_caller = true, .exclusive = true}));
  return Lock{handle};
}

struct Tried {
  std::vector<Changed> changed;
  std::optional<Obstacle> obstacle;
};

/// `held` is null for a dry run.
Result<Tried> try_change(Session& current, const Change& wanted, const ProjectLock* held, const Terms& terms,
                         Call& call) {
  const bool moves =
      std::ranges::any_of(wanted.operations, [](const Operation& it) { return it.action == Action::move; });
  std::unique_lock moving(current.project().places, std::defer_lock);
  std::shared_lock staying(current.project().places, std::defer_lock);
  if (!wanted.dry_run) moves ? moving.lock() : staying.lock();
  View view = current.view(call, Purpose::writing);
  TENON_TRY(operations, rehearse(view, wanted, call.bytes()));
  Tried tried;
  if (!wanted.dry_run) {
    TENON_CHECK(call.proceed());
    TENON_TRY(obstacle, current.apply(operations, *held, terms));
    tried.obstacle = std::move(obstacle);
  }
  for (const Checked& checked : operations) {
    if (!checked.spared) tried.changed.push_back({checked.to.value_or(checked.path).shown(), checked.effect});
  }
  return tried;
}

Result<std::vector<Changed>> change_files(const Change& wanted, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  TENON_TRY(held, wanted.lock ? call.take<ProjectLock>(*wanted.lock) : std::shared_ptr<ProjectLock>());
  const bool unasked = is_true(member(call.info().context, agent::context_key), agent::auto_key);
  for (Terms terms{.by_tool = true, .unasked = unasked};;) {
    if (!held && !wanted.dry_run) {
      TENON_TRY(taken, wait_for_lock(*current, call));
      held = std::move(taken);
    }
    TENON_TRY(tried, try_change(*current, wanted, held.get(), terms, call));
    held.reset();
    if (!tried.obstacle) {
      if (!wanted.dry_run) TENON_CHECK(Sessions::save_if_default(call, *current));
      return std::move(tried.changed);
    }
    // Others may change the files meanwhile, which `expect` then shows.
    TENON_CHECK(current->overcome(*tried.obstacle, call));
    terms.waived |= !tried.obstacle->first_change;
  }
}

Result<Diff> preview_change(const Change& wanted, Call& call) {
  constexpr std::size_t most_read = std::size_t{64} << 20;
  constexpr std::size_t most_shown = std::size_t{256} << 10;
  TENON_TRY(current, Sessions::of(call));
  View view = current->view(call, Purpose::writing);
  TENON_TRY(operations, rehearse(view, wanted, call.bytes()));
  Overlay files = view.files().continued(most_read);
  TENON_CHECK(perform(operations, files));
  std::string text = patch_of(files, Reader::person, [&](const std::string& real) {
    const auto holds = [&](const Area& area) {
      return !area.source.empty() && area.source != area.path && lies_in(real, area.source);
    };
    const auto area = std::ranges::find_if(view.areas(), holds);
    return area != view.areas().end() ? rebased(real, area->source, area->path) : view.layout().shown(real);
  });
  if (text.size() <= most_shown) return Diff{std::move(text)};
  const auto start = utf8_prefix(text, most_shown);
  return Diff{concat(start, "\n[", text.size() - start.size(), " more bytes are not shown; digest ",
                     digest(text), "]\n")};
}

}  // namespace

void add_changing_services(Module& module) {
  module.service(lock, lock_project).serves_confined();
  module.service(change, change_files).serves_confined();
  module.service(preview, preview_change).read_only().serves_confined();
}

}  // namespace tenon::workspace
