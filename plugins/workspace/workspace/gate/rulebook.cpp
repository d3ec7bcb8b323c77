#include "gate/rulebook.hpp"

#include "disk/paths.hpp"
#include "view/view.hpp"

namespace tenon::workspace {

void Rulebook::look_along(const std::string& path) {
  const Area* area = area_of(layout_.areas, path);
  if (area == nullptr && !rules_.empty()) return;
  bool changed = stale_.exchange(false);
  if (changed) {
    notable_ = survey_.notable();
    seen_.clear();
  }
  for (std::string folder(parent_of(path));
       area != nullptr && folder.size() > area->path.size() && seen_.insert(folder).second;
       folder.resize(parent_of(folder).size())) {
    // Nothing inside a repository's own folder adds a rule.
    if (!in_git_folder(folder, area->path) && !notable_.contains(folder) && is_notable(layout_, folder))
      changed = notable_.insert(folder).second;
  }
  if (!changed) return;
  rules_ = layout_.rules_with(notable_);
  hiding_rules_.clear();
  std::ranges::copy_if(rules_, std::back_inserter(hiding_rules_),
                       [](const Rule& rule) { return rule.ruling().access == Access::hidden; });
}

const Ruling* Rulebook::closing(const std::string& path) {
  look_along(path);
  return writable_.binding(rules_, path, unlock_);
}

const Ruling* Rulebook::hiding(const std::string& path) {
  look_along(path);
  return readable_.binding(hiding_rules_, path);
}

std::optional<Secret> Rulebook::secret(const std::string& path, int file,
                                       const std::vector<std::string>& links) const {
  const Layout& layout = with_shown_ ? *with_shown_ : layout_;
  return file < 0 ? secret_at(layout, path, links) : secret_in(layout, path, file, links);
}

bool Rulebook::belongs_to_git(const std::string& path) const {
  const Ruling* unlocked = unlock_.empty() ? nullptr : strictest(rules_, path);
  return unlocked != nullptr && unlocked->owner == git_owner;
}

void Rulebook::note_refusal(const std::string& path, const Ruling& ruling) {
  // `git status` tries that, and does as well without it.
  if (path.ends_with("/index.lock") && ruling.owner == git_owner) return;
  const std::string shown = layout_.shown(path);
  note_refusal(ruling.pattern, {shown, concat(shown, " is ", describe(ruling)), ruling.hint});
}

void Rulebook::note_refusal(const std::string& cause, const Reversal& refusal) {
  const std::scoped_lock own(refusing_);
  refusals_.try_emplace(cause, refusal);
}

std::vector<Reversal> Rulebook::take_refusals() {
  const std::scoped_lock own(refusing_);
  std::vector<Reversal> taken;
  for (auto& [cause, refusal] : std::exchange(refusals_, {})) taken.push_back(std::move(refusal));
  return taken;
}

}  // namespace tenon::workspace
