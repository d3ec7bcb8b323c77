#include "gate/effects.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "disk/paths.hpp"
#include "disk/stamper.hpp"

namespace tenon::workspace {
namespace {

/// Their programs fill them again by themselves, whoever ran those before.
bool is_in_a_cache(std::string_view path) {
  return std::ranges::any_of(std::array{"/__pycache__/", "/.pytest_cache/", "/.mypy_cache/", "/.ruff_cache/",
                                        "/node_modules/.cache/", "/node_modules/.vite"},
                             [&](const char* cache) { return contains(path, cache); });
}

/// A build opens such a file for writing only to lock it, as Cargo does its `.cargo-lock`.
bool looks_like_a_lock(std::string_view path, const Stamp& stamp) {
  return stamp.type == FileType::file && stamp.size == 0 &&
         std::ranges::any_of(std::array{".lock", "-lock", "_lock", "/lock"},
                             [&](const char* ending) { return path.ends_with(ending); });
}

}  // namespace

Effects::Effects(const Layout& layout, bool remembers, std::string storage)
    : layout_(layout),
      remembers_(remembers),
      storage_(std::move(storage)),
      // A mark that a command put into a folder of the user's does not make that a build folder.
      sorter_(layout,
              [this](const std::string& mark) {
                const auto is_ours = [&](const std::string& path) {
                  return touch_at(path).fresh || is_own(path, stamp_of(path));
                };
                return !is_ours(mark) || is_ours(std::string(parent_of(mark)));
              }),
      of_trials_(layout),
      of_commands_(layout, "command-output") {}

Effects::~Effects() {
  end_command();
  if (remembers_ && !finished_.empty() && make_folders(layout_.project_state(), 0700))
    of_commands_.add(finished_);
}

bool Effects::is_own(const std::string& path, const std::optional<Stamp>& stamp) {
  const auto known = finished_.find(path);
  return touch_at(path).output || (known != finished_.end() && known->second.fits(path, stamp)) ||
         of_commands_.holds(path, stamp) || of_trials_.holds(path, stamp);
}

Effects::Touch Effects::touch_at(std::string_view path) const {
  const auto found = touched_.find(path);
  return found != touched_.end() ? found->second : Touch();
}

/// Cargo makes its `target` under that name and six random letters, and then renames it.
bool Effects::becomes_output(const std::string& folder) {
  constexpr std::size_t random_letters = 6;
  return leaf_of(folder).size() > random_letters &&
         sorter_.sort_of(folder.substr(0, folder.size() - random_letters), true) == Sort::generated;
}

Effects::Assessment Effects::assess(const Steps& steps, Consent given, bool temporary) {
  const std::scoped_lock own(mutex_);
  Assessment found;
  boost::unordered_flat_set<std::string_view> moved_output;
  for (const Step& step : steps) {
    const std::string& path = step.path;
    const bool inside = lies_in(path, layout_.root);
    const auto stamp = step.stamp();
    const bool is_folder = stamp ? stamp->is_folder() : step.makes_folder;
    const Sort sort = inside ? sorter_.sort_of(path, is_folder) : Sort::source;
    const bool fresh = stamp && touch_at(path).fresh;
    const bool output = sort != Sort::source && (!stamp || fresh || is_own(path, stamp));
    const bool is_a_lock = sort == Sort::generated && !output && step.use == Use::write && stamp &&
                           looks_like_a_lock(path, *stamp);
    const bool expendable =
        sort != Sort::source && !output && (is_folder || is_in_a_cache(path) || is_a_lock);
    const bool provisional =
        inside && !stamp && !output &&
        (temporary || (is_folder && becomes_output(path)) || touch_at(parent_of(path)).fresh);
    const bool free = fresh || output || expendable || provisional;
    if (!free && given < (inside ? Consent::undoable : Consent::all)) return {path};
    // What is moved here from a file of the user's is theirs still.
    const bool is_new_content = step.from.empty() || touch_at(step.from).fresh;
    const bool handed_on = is_new_content || moved_output.contains(step.from);
    if (output && step.use == Use::move) moved_output.insert(path);
    const bool only_locked = is_a_lock && given == Consent::none;
    if (only_locked) found.locks.push_back(path);
    const Touch touch{
        fresh ? !step.from.empty() : !stamp && is_new_content,
        handed_on && !only_locked && (output || (sort == Sort::generated && step.use != Use::move))};
    if (touch.fresh || touch.output) found.touched.emplace_back(path, touch);
    if (given == Consent::none && !fresh && (stamp || !is_new_content))
      found.unasked.emplace_back(step, stamp);
  }
  return found;
}

Savepoint& Effects::savepoint() {
  if (!savepoint_)
    savepoint_ = std::make_unique<Savepoint>(layout_, concat(storage_, "/savepoint-", random_token()));
  return *savepoint_;
}

std::optional<std::string> Effects::save(const Assessment& assessment) {
  if (assessment.unasked.empty()) return std::nullopt;
  const std::scoped_lock own(mutex_);
  for (const auto& [step, stamp] : assessment.unasked) {
    if (!savepoint().save(step, stamp)) return step.path;
  }
  return std::nullopt;
}

void Effects::note(Assessment assessment) {
  const std::scoped_lock own(mutex_);
  for (auto& [given, touch] : assessment.touched) {
    auto& [path, known] = *touched_.try_emplace(std::move(given)).first;
    known.output |= touch.output;
    if (!touch.fresh) continue;
    sorter_.notice(path);
    known.fresh = true;
    known.identity = touch_at(parent_of(path)).fresh ? 0 : stamp_of(path).value_or(Stamp()).identity;
  }
  for (std::string& path : assessment.locks) locks_.insert(std::move(path));
}

bool Effects::is_fresh(const std::string& path) {
  const std::scoped_lock own(mutex_);
  return touch_at(path).fresh;
}

std::optional<std::string> Effects::leftover() {
  const std::scoped_lock own(mutex_);
  for (const std::string& path : locks_) {
    if (stamp_of(path).value_or(Stamp()).size > 0) return path;
  }
  std::optional<std::string> first;
  for (const auto& [path, touch] : touched_) {
    const auto stamp =
        !touch.fresh || touch.output || (first && *first < path) ? std::nullopt : stamp_of(path);
    if (stamp && sorter_.sort_of(path, stamp->is_folder()) == Sort::source) first = path;
  }
  return first;
}

void Effects::prepare_taking_back(std::int64_t asked, const Edits& marked) {
  constexpr std::int64_t time_to_pause = 250 * millisecond;
  const std::scoped_lock own(mutex_);
  for (const auto& [path, touch] : touched_) {
    if (touch.fresh) savepoint().add_new(path);
  }
  spared_ = savepoint().changed_since(asked + time_to_pause);
  std::erase_if(spared_, [&](const std::string& path) {
    const auto edit = marked.find(path);
    return edit != marked.end() && !edit->second.mixed &&
           (edit->second.open || edit->second.left.fits(path, stamp_of(path)));
  });
  for (const std::string& path : spared_) touched_[path].output = false;
}

std::unique_ptr<Savepoint> Effects::take_savepoint() {
  const std::scoped_lock own(mutex_);
  for (const auto& [path, touch] : touched_) {
    if (!touch.fresh) continue;
    const auto stamp = touch.identity != 0 ? stamp_of(path) : std::nullopt;
    stamp && stamp->identity != touch.identity ? savepoint().forget(path) : savepoint().add_new(path);
  }
  for (const std::string& path : spared_) savepoint().forget(path);
  return std::move(savepoint_);
}

void Effects::end_command(const Edits& marked) {
  const std::scoped_lock own(mutex_);
  // A small command must not pay for all that the session has changed before.
  constexpr std::size_t steps_for_a_look = 16;
  if (touched_.size() * steps_for_a_look >= marked.size()) {
    finished_.reserve(finished_.size() + touched_.size());
    for (const auto& [path, edit] : marked) {
      const auto touch = edit.open ? touched_.end() : touched_.find(path);
      if (touch != touched_.end() && std::exchange(touch->second.output, false)) finished_[path] = edit.left;
    }
  }
  std::vector<std::string_view> paths;
  for (const auto& [path, touch] : touched_) {
    if (touch.output) paths.push_back(path);
  }
  std::ranges::sort(paths);
  Stamper stamper;
  for (const std::string_view touched : paths) {
    auto& [path, left] = *finished_.try_emplace(std::string(touched)).first;
    left = Mark::of(path, stamper.of(path), false);
  }
  touched_.clear();
  locks_.clear();
  savepoint_.reset();
  spared_.clear();
  sorter_.forget();
}

}  // namespace tenon::workspace
