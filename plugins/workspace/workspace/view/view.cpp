#include "view/view.hpp"

#include <climits>

#include "disk/exact.hpp"
#include "disk/paths.hpp"
#include "rules/survey.hpp"
#include "secrets/secret.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/support/permissions.hpp"

namespace tenon::workspace {
namespace {

Ruling outside_ruling() {
  return {Access::outside, "outside the workspace", "default",
          "Stay within the project or /tmp. The user can add a folder under workspace.readable or "
          "workspace.writable."};
}

void push_names(std::vector<std::string>& pending, std::string_view path) {
  const auto names = split(path, '/');
  pending.insert(pending.end(), names.rbegin(), names.rend());
}

}  // namespace

JailedPath JailedPath::child(std::string_view name) const {
  return {child_of(path_, name), child_of(real_, name),
          shown_ == "." ? std::string(name) : concat(shown_, '/', name)};
}

std::string hint_for(const Link& link, const std::string& shown, const std::string& rules_own) {
  const auto given = link.use(host::ro_hint, {shown});
  return given && given->hint ? *given->hint : rules_own;
}

std::string describe(const Ruling& ruling) {
  if (ruling.access == Access::outside) return ruling.pattern;
  return concat(ruling.access == Access::hidden ? "hidden" : "read-only", " (rule '", ruling.pattern, "', ",
                ruling.origin, ')');
}

std::string link_refusal(const std::string& shown, const Ruling& ruling) {
  return concat(shown, " cannot be a link: it leads to what is ", describe(ruling));
}

View::View(const Layout& layout, Link link, Caller caller,
           std::function<Result<std::vector<Area>>()> own_areas, Folders notable,
           std::shared_ptr<const Overlay> files)
    : layout_(layout),
      link_(link),
      caller_(std::move(caller)),
      own_areas_(std::move(own_areas)),
      areas_(layout.areas),
      folders_(std::move(notable)),
      files_(std::move(files)) {}

Result<const Area*> View::enter(const std::string& path, bool to_stay) {
  if (own_areas_ && !lies_in(path, layout_.root) && (to_stay || !lies_in(layout_.root, path))) {
    TENON_TRY(own, std::exchange(own_areas_, nullptr)());
    areas_.insert(areas_.end(), own.begin(), own.end());
  }
  const Area* area = area_of(areas_, path);
  return area != nullptr && area->ruling.access == Access::outside ? nullptr : area;
}

Result<std::string> View::path_in_view(std::string path) {
  if (!lies_in(path, layout_.state)) return path;
  TENON_CHECK(enter("/tmp", true));
  for (const Area& area : areas_) {
    if (area.source != area.path && lies_in(area.source, layout_.state) && lies_in(path, area.source))
      return rebased(path, area.source, area.path);
  }
  return path;
}

Result<View::Route> View::follow(std::string_view typed, const Intent& intent) {
  constexpr std::size_t most_links = 40;
  if (typed.empty() || typed.size() >= PATH_MAX || typed.find('\0') != std::string_view::npos) {
    return fail(Code::validation, "the path is empty, too long or holds a NUL byte",
                "Give a path from the project root.");
  }
  TENON_TRY(spelled, path_in_view(with_home(typed, layout_.home)));
  // The root's own path holds no link.
  const bool by_root = spelled.starts_with('/') && layout_.root != "/" && lies_in(spelled, layout_.root);
  bool from_project = by_root || !spelled.starts_with('/');
  Route route{from_project ? layout_.root : "/"};
  std::vector<std::string> pending;
  push_names(pending, std::string_view(spelled).substr(by_root ? layout_.root.size() : 0));
  while (!pending.empty()) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (name.empty() || name == ".") continue;
    route.path = name == ".." ? std::string(parent_of(route.path)) : child_of(route.path, name);
    from_project |= route.path == layout_.root;
    TENON_TRY(area, enter(route.path, false));
    const std::string real = area != nullptr ? rebased(route.path, area->path, area->source) : route.path;
    const bool last = std::ranges::all_of(pending, &std::string::empty);
    if ((last && !intent.follow) || (intent.replaced && intent.replaced(real))) continue;
    const auto target = files_->target(real);
    // Of the links outside the view, only one that is another name for the way to the project counts.
    if (!target || (area == nullptr && !lies_in(layout_.root, real_path(real)))) continue;
    if (route.links.size() == most_links)
      return fail(Code::validation, concat(typed, " leads through more than ", most_links, " links"),
                  "Remove the loop.");
    route.links.push_back(route.path);
    route.path = target->starts_with('/') ? "/" : std::string(parent_of(route.path));
    push_names(pending, *target);
  }
  TENON_TRY(area, enter(route.path, true));
  // What leads from the project to /tmp means the host's, which is not in the view.
  route.escapes = area == nullptr || (from_project && area->path == "/tmp" && area->source != area->path);
  return route;
}

Ruling View::ruling_for(const std::string& path, const Owners& unlock) const {
  const Area* area = area_of(areas_, path);
  if (area == nullptr || area->ruling.access == Access::outside) return outside_ruling();
  // A confined module unlocks nothing.
  const Ruling* rule =
      area->source == area->path ? strictest(rules_, path, caller_.permissions ? Owners() : unlock) : nullptr;
  return rule != nullptr && rule->access > area->ruling.access ? *rule : area->ruling;
}

bool View::is_hidden(std::string_view path) const {
  return ruling_for(std::string(path), {}).access == Access::hidden;
}

Decision View::decision(const std::string& path, const Ruling& ruling, bool write) const {
  Decision made{.path = layout_.shown(path),
                .allowed = ruling.access <= (write ? Access::memory : Access::read_only),
                .access = ruling.access,
                .rule = ruling.pattern,
                .origin = ruling.origin};
  if (made.allowed) {
    const Area* area = area_of(areas_, path);
    made.real_path = rebased(path, area->path, area->source);
  } else {
    made.reason = concat(made.path, " is ", describe(ruling));
    made.hint = write ? hint_for(link_, made.path, ruling.hint) : ruling.hint;
  }
  return made;
}

/// Each folder that is taken makes all the rules anew. For a few that is quicker than to list them.
bool View::may_add_rules(const std::string& folder) {
  constexpr std::size_t few = 12;
  if (seen_.contains(folder) || !stamp_of(folder).value_or(Stamp()).is_folder()) return false;
  seen_.insert(folder);
  return seen_.size() <= few || ::access(folder.c_str(), R_OK) != 0 || is_notable(layout_, folder);
}

void View::update_rules(Route route, bool only_hiding) {
  const auto known = folders_.size();
  route.links.push_back(route.path);
  for (const std::string& place : route.links) {
    if (!lies_in(place, layout_.root)) continue;
    for (auto& step : steps_to(place, layout_.root)) {
      if (may_add_rules(step)) folders_.insert(std::move(step));
    }
  }
  if (has_all_rules_ && folders_.size() == known) return;
  has_all_rules_ = !only_hiding;
  rules_ =
      only_hiding ? layout_.with_link_targets(layout_.hiding_rules, folders_) : layout_.rules_with(folders_);
}

Result<Decision> View::decide(std::string_view typed, const Intent& intent) {
  TENON_TRY(route, follow(typed, intent));
  if (!intent.only_hiding || !layout_.hiding_rules.empty()) update_rules(route, intent.only_hiding);
  for (const std::string& link : route.links) {
    if (is_hidden(link)) return decision(link, ruling_for(link, {}), intent.write);
  }
  Decision made = decision(
      route.path, route.escapes ? outside_ruling() : ruling_for(route.path, intent.unlock), intent.write);
  if (made.allowed && made.real_path == route.path &&
      !(intent.write && layout_.holds_a_dependency(route.path))) {
    if (const auto secret = secret_at(layout_, route.path, route.links))
      return decision(route.path, secret->ruling, intent.write);
  }
  if (route.escapes && !route.links.empty())
    made.reason = concat(typed, " leads outside the workspace, through a link");
  if (made.allowed) TENON_CHECK(permit_path(caller_, route.path, intent.write));
  return made;
}

Result<JailedPath> View::admit(std::string_view typed, const Intent& intent) {
  TENON_TRY(made, decide(typed, intent));
  if (!made.allowed) return fail(made.refusal());
  return JailedPath(normal_path(layout_.root, made.path), *made.real_path, made.path);
}

Result<> View::admit_contents(const std::string& real, const std::vector<std::string>& folders,
                              const Owners& unlock) const {
  const auto entries = files_->entries(real);
  if (!entries) return fail(system_error("list", layout_.shown(folders.front())));
  const Descriptor opened = open_exact(real, O_PATH | O_DIRECTORY);
  for (const auto& [name, stamp] : *entries) {
    std::vector<std::string> paths;
    for (const std::string& folder : folders) {
      const Ruling ruling = ruling_for(paths.emplace_back(child_of(folder, name)), unlock);
      if (ruling.access > Access::memory) return fail(decision(paths.back(), ruling, true).refusal());
    }
    if (stamp.is_folder()) TENON_CHECK(admit_contents(child_of(real, name), paths, unlock));
    const auto own =
        std::ranges::find_if(paths, [&](const auto& it) { return !layout_.holds_a_dependency(it); });
    if (stamp.type != FileType::file || own == paths.end()) continue;
    const Descriptor file(
        ::openat(opened.get(), name.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW | O_CLOEXEC));
    if (const auto secret = file ? secret_in(layout_, child_of(real, name), file.get()) : std::nullopt)
      return fail(decision(*own, secret->ruling, true).refusal());
  }
  return {};
}

}  // namespace tenon::workspace
