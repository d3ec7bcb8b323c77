#include "rules/layout.hpp"

#include <cstdlib>

#include "common/environment.hpp"
#include "common/git_borrowing.hpp"
#include "common/secret_files.hpp"
#include "common/secret_sources.hpp"
#include "disk/exact.hpp"
#include "disk/paths.hpp"
#include "rules/defaults.hpp"
#include "rules/repository.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::workspace {
namespace {

Result<std::vector<Ruling>> listed_in(const Instance& instance, std::string_view key, Access access,
                                      std::string_view hint) {
  const std::string setting = concat("workspace.", key);
  TENON_TRY(patterns, instance.settings<std::vector<std::string>>(setting));
  std::vector<Ruling> rulings;
  rulings.reserve(patterns.size());
  for (auto& pattern : patterns) {
    rulings.push_back({access, std::move(pattern),
                       instance.source_of(concat(setting, '.', rulings.size())).origin, std::string(hint)});
  }
  return rulings;
}

Result<> add_areas(Layout& layout, const Instance& instance) {
  layout.areas.push_back({layout.root, layout.root, {Access::writable, "the project"}});
  const auto add = [&](const std::string& path, const Ruling& ruling) {
    if (!lies_in(path, layout.root) && path != "/" && path != "/tmp" && stamp_of(path))
      layout.areas.push_back({path, path, ruling});
  };
  TENON_TRY(rulings, listed_in(instance, "writable", Access::writable, ""));
  TENON_TRY(readable, listed_in(instance, "readable", Access::read_only,
                                "To change it, the user lists it under workspace.writable."));
  rulings.insert(rulings.end(), readable.begin(), readable.end());
  for (const Ruling& ruling : rulings) {
    std::string_view path = ruling.pattern;
    if (path.ends_with("/**")) path.remove_suffix(2);
    const std::string real = real_path(layout.root, with_home(path, layout.home));
    add(real, ruling);
    const std::string written = normal_path(layout.root, with_home(path, layout.home));
    if (written != real && real_path(written) == real && stamp_of(real)) layout.aliases[written] = real;
  }
  if (const auto repository = Repository::at(layout.root); repository && repository->is_genuine()) {
    add(repository->common_folder, {Access::writable, ".git"});
    for (const std::string& folder : borrowed_object_folders(repository->common_folder))
      add(folder, {Access::read_only, "the objects that the repository borrows"});
  }
  return {};
}

/// The folders at which a rule's pattern starts. That of a settings file above the root starts at the file's
/// folder, and at the top of the repository below it, wherever an inner file has put the root.
std::vector<std::string> anchors_of(const Ruling& ruling, const Layout& layout, const Instance& instance) {
  const std::string file = ruling.origin.substr(0, ruling.origin.rfind(':'));
  if (!has(std::array{"tenon.json", ".brass-agent.json"}, leaf_of(file))) return {layout.root};
  const std::string folder(parent_of(file));
  if (!lies_in(layout.root, folder) || lies_in(layout.home, folder) || folder == "/tmp" ||
      folder == instance.host_folder("settings").native())
    return {layout.root};
  for (std::string inner = layout.root; inner != folder; inner = std::string(parent_of(inner))) {
    if (stamp_of(child_of(inner, ".git"))) return {folder, inner};
  }
  return {folder};
}

Result<> add_configured_rules(Layout& layout, const Call& call) {
  TENON_TRY(rulings, listed_in(call.instance(), "hidden", Access::hidden,
                               "Work without it, or ask the user to take it off workspace.hidden."));
  TENON_TRY(read_only, listed_in(call.instance(), "readOnly", Access::read_only,
                                 "Leave it as it is, or ask the user to take it off workspace.readOnly."));
  rulings.insert(rulings.end(), read_only.begin(), read_only.end());
  TENON_TRY(contributed, call.use(host::contributions, {std::string(path_rule_kind)}));
  for (const Json& descriptor : contributed) {
    const std::string module(text_of(descriptor, "module"));
    const auto rule = decode<PathRule>(descriptor);
    if (!rule || rule->access < Access::verb_only || rule->access > Access::hidden) {
      return fail(Code::validation,
                  concat("pathRule '", text_of(descriptor, "name"), "' of module '", module, "': ",
                         rule ? "access must be verb_only, read_only or hidden" : rule.error().message),
                  "Correct the module, or switch it off under modules.disabled.");
    }
    layout.contributed.insert(concat(module, ' ', name_of(rule->access), ' ', rule->path));
    rulings.push_back(
        {rule->access, rule->path, concat("module ", module),
         rule->hint.empty() ? concat("Use the verbs and tools of the module '", module, "'.") : rule->hint,
         module});
  }
  for (const Ruling& ruling : rulings) {
    for (const auto& anchor : anchors_of(ruling, layout, call.instance()))
      TENON_CHECK(add_pattern(layout.rules, ruling, anchor, layout.home));
  }
  for (const std::string& file : secrets::files_in(call.instance().setting("secrets"), layout.home)) {
    // The folder of settings is hidden anyway.
    if (lies_in(file, real_path(call.instance().host_folder("settings").native()))) continue;
    layout.rules.push_back(
        Rule::exact(file, {Access::hidden, file, "the setting secrets", "Use the secret's stand-in."}));
  }
  return {};
}

Result<> add_openings(Layout& layout, const Instance& instance) {
  TENON_TRY(rulings, listed_in(instance, "allow", Access::writable, ""));
  for (const Ruling& ruling : rulings) {
    for (const auto& anchor : anchors_of(ruling, layout, instance))
      TENON_CHECK(add_pattern(layout.openings, ruling, anchor, layout.home));
  }
  layout.rules.insert(layout.rules.end(), layout.openings.begin(), layout.openings.end());
  return {};
}

void find_secret_links(Layout& layout) {
  for (const auto& [name, listed] : entries_of(layout.root).value_or(Entries())) {
    const std::string link = listed.type == FileType::link ? child_of(layout.root, name) : "";
    if (secret_form_of(link)) layout.secret_links.emplace(real_path(link), link);
  }
}

bool has_other_spelling(const std::string& path) {
  std::string name = leaf_of(path);
  const auto letter =
      std::ranges::find_if(name, [](char it) { return (it | 0x20) >= 'a' && (it | 0x20) <= 'z'; });
  if (letter == name.end()) return false;
  *letter ^= 0x20;
  std::error_code absent;
  return std::filesystem::equivalent(child_of(parent_of(path), name), path, absent);
}

/// Adds a rule for each link on the way from `path` to its target, and for the target.
void add_link_targets(Rules& rules, std::string path, const Ruling& ruling) {
  constexpr int most_links = 40;
  for (int hop = 0; hop < most_links; ++hop) {
    const auto target = link_target(path);
    if (!target) return;
    const auto next = std::filesystem::path(parent_of(path)) / *target;
    path = normal_path(real_path(next.parent_path().native()), next.filename().native());
    rules.push_back(Rule::exact(path, ruling));
  }
}

}  // namespace

const Area* area_of(const std::vector<Area>& areas, std::string_view path) {
  const Area* found = nullptr;
  for (const Area& area : areas) {
    if (lies_in(path, area.path) && (found == nullptr || area.path.size() > found->path.size()))
      found = &area;
  }
  return found;
}

Result<Layout> Layout::load(const Call& call) {
  const Instance& instance = call.instance();
  Layout layout{.root = instance.root(),
                .home = real_path(users_home()),
                .state = real_path(instance.state_folder().native())};
  if (!open_exact("/", O_PATH) && (errno == ENOSYS || errno == EPERM)) {
    return fail(Code::unavailable, "the jail needs the system call openat2, which is not available here",
                "Use Linux 5.6 or newer, and a container runtime that allows openat2.");
  }
  for (const char* which : {"state", "cache"})
    layout.busy_folders.push_back(real_path(instance.host_folder(which).native()));
  TENON_CHECK(add_areas(layout, instance));
  TENON_CHECK(add_configured_rules(layout, call));
  layout.has_patterns = std::ranges::any_of(layout.rules, &Rule::spans_folders);
  TENON_TRY(undo_mib, instance.settings<std::uint64_t>("workspace.undoMiB"));
  layout.undo_bytes = undo_mib << 20;
  layout.ignores_case = has_other_spelling(layout.root) || has_other_spelling(child_of(layout.root, ".git"));
  add_default_rules(layout, instance);
  TENON_CHECK(add_openings(layout, instance));
  find_secret_links(layout);
  std::ranges::copy_if(layout.rules, std::back_inserter(layout.hiding_rules),
                       [](const Rule& rule) { return rule.ruling().access == Access::hidden; });
  return layout;
}

Layout Layout::with_only(const Places& places) const {
  Layout narrowed = *this;
  narrowed.is_apart = true;
  narrowed.areas.clear();
  narrowed.aliases.clear();
  for (const bool writes : {true, false}) {
    for (const std::string& named : writes ? places.writable : places.readable) {
      const std::string real = real_path(root, named);
      narrowed.areas.push_back(
          {real, real, {writes ? Access::writable : Access::read_only, "what the program was granted"}});
      if (const std::string written = normal_path(root, named); written != real)
        narrowed.aliases[written] = real;
      // It may hold the credentials that the program is there to use.
      if (real != root) narrowed.open_folders.push_back(real);
      // A worktree's repository lies outside it.
      const auto is_repository = [](const Area& it) { return it.ruling.pattern == ".git"; };
      if (const auto git = std::ranges::find_if(areas, is_repository); real == root && git != areas.end())
        narrowed.areas.push_back({git->path, git->source, {Access::read_only, ".git"}});
    }
  }
  return narrowed;
}

Rules Layout::rules_with(const Folders& folders) const {
  Rules all = rules;
  if (const auto repository = Repository::around(root)) repository->add_rules(all, home);
  for (const auto& folder : all_below(folders, root)) {
    if (const auto repository = is_fetched(below(folder, root)) ? std::nullopt : Repository::at(folder))
      repository->add_rules(all, home);
  }
  return with_link_targets(std::move(all), folders);
}

Rules Layout::with_link_targets(Rules all, const Folders& folders) const {
  Rules targets;
  std::map<std::string, Entries> listed;
  for (const Rule& written : all) {
    // Or a link at an open path would open any other.
    if (written.opens()) continue;
    const bool linked = written.base() != root && !open_exact(written.base(), O_PATH) && errno == ELOOP;
    const Rule rule = linked ? written.moved_to(real_path(written.base())) : written;
    if (linked) targets.push_back(rule);
    for (auto way = written.base(); linked && way != "/"; way = std::string(parent_of(way))) {
      // Pointing such a link elsewhere would give the rule's name to another file.
      if (lies_in(way, root) && link_target(way))
        targets.push_back(Rule::exact(
            way, {Access::read_only, rule.ruling().pattern, rule.ruling().origin, rule.ruling().hint}));
    }
    const auto look_in = [&](const std::string& folder) {
      if (!rule.applies_in(folder)) return;
      if (rule.name_is_plain())
        return add_link_targets(targets, child_of(folder, rule.name()), rule.ruling());
      const auto [entries, is_new] = listed.try_emplace(folder);
      if (is_new) entries->second = entries_of(folder).value_or(Entries());
      for (const auto& [name, stamp] : entries->second) {
        if (stamp.type == FileType::link && rule.fits(name))
          add_link_targets(targets, child_of(folder, name), rule.ruling());
      }
    };
    look_in(rule.base());
    for (const auto& folder : all_below(folders, rule.base())) look_in(folder);
  }
  all.insert(all.end(), targets.begin(), targets.end());
  for (std::size_t i = 0, count = ignores_case ? all.size() : 0; i < count; ++i)
    all.push_back(all[i].in_any_case());
  return all;
}

std::string Layout::project_state() const {
  return concat(state, "/projects/", digest(root));
}

bool Layout::holds_a_dependency(std::string_view path) const {
  return lies_in(path, root) && is_a_dependency(below(path, root));
}

std::string Layout::shown(std::string_view path) const {
  if (path == root) return ".";
  return std::string(lies_in(path, root) ? below(path, root) : path);
}

}  // namespace tenon::workspace
