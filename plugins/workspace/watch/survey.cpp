#include "watch/survey.hpp"

#include <span>

#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

/// For what the index does not hold.
void find_on_disk(const Rule& rule, const std::string& folder, const Layout& layout,
                  std::vector<std::string>& paths) {
  for (const auto& [name, stamp] : entries_of(folder).value_or(Entries())) {
    const std::string path = child_of(folder, name);
    if (rule.fits(name) && rule.applies_in(folder)) {
      paths.push_back(path);
    } else if (stamp.is_folder() && path != layout.root && rule.reaches_into(path)) {
      find_on_disk(rule, path, layout, paths);
    }
  }
}

void add_named(Survey& survey, std::span<const Rule> rules, const Layout& layout, const Tree& tree) {
  std::vector<std::string> paths;
  std::vector<const Rule*> patterns;
  for (const Rule& rule : rules) {
    if (rule.is_exact()) {
      paths.push_back(child_of(rule.base(), rule.name()));
      continue;
    }
    patterns.push_back(&rule);
    const bool in_view = rule.ruling().access == Access::hidden || layout.areas.size() > 1;
    if (in_view && !lies_in(rule.base(), layout.root)) find_on_disk(rule, rule.base(), layout, paths);
  }
  for (const auto& [path, folder] : tree.folders()) {
    for (const Rule* rule : patterns) {
      if (rule->name_is_plain()) {
        if (folder.entries.contains(rule->name()) && rule->applies_in(path))
          paths.push_back(child_of(path, rule->name()));
      } else if (rule->applies_in(path)) {
        for (const auto& [name, stamp] : folder.entries) {
          if (rule->fits(name)) paths.push_back(child_of(path, name));
        }
      }
    }
  }
  for (const std::string& path : paths) {
    const auto stamp = stamp_of(path);
    if (stamp)
      survey.guarded[path] = {*stamp, stamp->type == FileType::link ? link_target(path) : std::nullopt};
  }
}

}  // namespace

Survey Survey::take(const Layout& layout, Tree& tree) {
  Survey survey{.sealed = tree.sealed()};
  add_named(survey, layout.rules, layout, tree);
  for (const auto& [path, entry] : survey.guarded) {
    if (entry.target || path.ends_with("/.git")) survey.notable.emplace(parent_of(path));
  }
  survey.rules = layout.rules_with(survey.notable);
  add_named(survey, std::span(survey.rules).subspan(layout.rules.size()), layout, tree);
  for (const auto& [path, entry] : all_below(survey.guarded, layout.root)) {
    tree.pin(path, entry.stamp);
    for (const auto& step : steps_to(parent_of(path), layout.root)) {
      if (const auto stamp = survey.parents.contains(step) ? std::nullopt : stamp_of(step))
        survey.parents[step] = *stamp;
    }
  }
  return survey;
}

std::string Survey::signature() const {
  std::string text = join(sealed, "\n");
  for (const auto& [path, entry] : guarded) {
    if (!entry.target) text += concat('\n', path, ' ', entry.stamp.inode, ' ', entry.stamp.born);
  }
  return digest(text);
}

const Ruling* Survey::boundary(std::string_view path, const Owners& unlock) const {
  const Ruling* ruling = strictest(rules, path, unlock);
  return ruling != nullptr && strictest(rules, parent_of(path), unlock) == nullptr ? ruling : nullptr;
}

}  // namespace tenon::workspace
