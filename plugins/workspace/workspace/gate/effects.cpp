#include "gate/effects.hpp"

#include <ranges>

#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

/// Their programs fill them again by themselves, whoever ran those before.
bool is_in_a_cache(std::string_view path) {
  return std::ranges::any_of(std::array{"/__pycache__/", "/.pytest_cache/", "/.mypy_cache/", "/.ruff_cache/",
                                        "/node_modules/.cache/", "/node_modules/.vite"},
                             [&](const char* cache) { return contains(path, cache); });
}

}  // namespace

Effects::Effects(const Layout& layout, bool remembers)
    : layout_(layout),
      remembers_(remembers),
      // A mark that a command put into a folder of the user's does not make that a build folder.
      sorter_(layout,
              [this](const std::string& mark) {
                const auto is_ours = [&](std::string_view path) {
                  return fresh_.contains(path) || is_own(std::string(path), stamp_of(path));
                };
                return !is_ours(mark) || is_ours(parent_of(mark));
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
  return touched_.contains(path) || (known != finished_.end() && known->second.left.fits(path, stamp)) ||
         of_commands_.holds(path, stamp) || of_trials_.holds(path, stamp);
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
  std::unordered_set<std::string_view> moved_output;
  for (const Step& step : steps) {
    const std::string& path = step.path;
    const bool inside = lies_in(path, layout_.root);
    const auto stamp = stamp_of(path);
    const bool is_folder = stamp ? stamp->is_folder() : step.makes_folder;
    const Sort sort = inside ? sorter_.sort_of(path, is_folder) : Sort::source;
    const bool fresh = stamp && fresh_.contains(path);
    const bool output = sort != Sort::source && (!stamp || fresh || is_own(path, stamp));
    const bool is_a_lock = sort == Sort::generated && step.use == Use::write && stamp && stamp->size == 0;
    const bool expendable =
        sort != Sort::source && !output && (is_folder || is_in_a_cache(path) || is_a_lock);
    const bool provisional =
        inside && !stamp && !output &&
        (temporary || (is_folder && becomes_output(path)) || fresh_.contains(parent_of(path)));
    const bool free = fresh || output || expendable || provisional;
    if (!free && given < (inside ? Consent::undoable : Consent::all)) return {path};
    // What is moved here from a file of the user's is theirs still.
    const bool is_new_content = step.from.empty() || fresh_.contains(step.from);
    const bool handed_on = is_new_content || moved_output.contains(step.from);
    if (output && step.use == Use::move) moved_output.insert(path);
    if (!stamp && is_new_content) found.fresh.push_back(path);
    if (handed_on && (output || (sort == Sort::generated && step.use != Use::move)))
      found.output.push_back(path);
  }
  return found;
}

void Effects::note(Assessment assessment) {
  const std::scoped_lock own(mutex_);
  for (std::string& path : assessment.fresh) {
    sorter_.notice(path);
    const bool in_a_fresh_folder = fresh_.contains(parent_of(path));
    const std::uint64_t identity = in_a_fresh_folder ? 0 : stamp_of(path).value_or(Stamp()).identity;
    fresh_[std::move(path)] = identity;
  }
  for (std::string& path : assessment.output) touched_.insert(std::move(path));
}

bool Effects::is_fresh(const std::string& path) {
  const std::scoped_lock own(mutex_);
  return fresh_.contains(path);
}

std::optional<std::string> Effects::leftover() {
  const std::scoped_lock own(mutex_);
  for (const auto& [path, identity] : fresh_) {
    const auto stamp = touched_.contains(path) ? std::nullopt : stamp_of(path);
    if (stamp && sorter_.sort_of(path, stamp->is_folder()) == Sort::source) return path;
  }
  return std::nullopt;
}

void Effects::take_back(Keeper* keeper) {
  const std::scoped_lock own(mutex_);
  const auto locked = keeper != nullptr ? keeper->lock() : std::unique_lock<std::mutex>();
  for (const auto& [path, identity] : fresh_ | std::views::reverse) {
    const auto stamp = stamp_of(path);
    if (!stamp || (identity != 0 && stamp->identity != identity)) continue;
    Steps steps{{path}};
    if (keeper != nullptr && keeper->prepare(steps, {.waived = true, .quiet = true})) continue;
    ::unlinkat(open_parent(path).get(), leaf_of(path).c_str(), stamp->is_folder() ? AT_REMOVEDIR : 0);
    if (keeper != nullptr) keeper->finish(steps);
  }
}

void Effects::end_command() {
  const std::scoped_lock own(mutex_);
  for (const std::string& path : std::exchange(touched_, {}))
    finished_[path].left = Mark::of(path, stamp_of(path), false);
  fresh_.clear();
  sorter_.forget();
}

}  // namespace tenon::workspace
