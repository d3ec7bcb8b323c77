#include "submodules.hpp"

#include "work_tree.hpp"

namespace tenon::git {
namespace {

Result<Words> submodule_names(const Repository& repository) {
  Words names;
  if (::access((repository.site().top + "/.gitmodules").c_str(), F_OK) != 0) return names;
  TENON_TRY(entries, read_index(repository, {}));
  for (IndexEntry& entry : entries) {
    if (entry.is_a_submodule() && !has(names, entry.name)) names.push_back(std::move(entry.name));
  }
  return names;
}

Result<Words> names_of_paths(const Repository& repository, const Words& paths) {
  Words names;
  for (const std::string& path : paths) {
    TENON_TRY(name, repository.name_of(path));
    names.push_back(std::move(name));
  }
  return names;
}

Result<Repository> descend(Repository repository, const Words& paths) {
  if (paths.empty()) return repository;
  TENON_TRY(named, names_of_paths(repository, paths));
  TENON_TRY(submodules, submodule_names(repository));
  for (const std::string& submodule : submodules) {
    if (std::ranges::none_of(named,
                             [&](const std::string& name) { return name.starts_with(submodule + '/'); }))
      continue;
    TENON_TRY(inner, repository.submodule(submodule));
    if (inner) return descend(std::move(*inner), paths);
  }
  return repository;
}

}  // namespace

Result<std::vector<Part>> submodules_at(const Repository& repository, const Words& paths) {
  std::vector<Part> parts;
  TENON_TRY(submodules, submodule_names(repository));
  TENON_TRY(named, submodules.empty() ? Words() : names_of_paths(repository, paths));
  for (const std::string& submodule : submodules) {
    Words within;
    bool whole = paths.empty();
    for (const std::string& name : named) {
      whole = whole || name == "." || is_at_or_below(submodule, name);
      if (is_at_or_below(name, submodule)) within.push_back(repository.path_of(name));
    }
    if (whole) within.clear();
    TENON_TRY(inner,
              whole || !within.empty() ? repository.submodule(submodule) : std::optional<Repository>());
    if (!inner) continue;
    TENON_TRY(deeper, submodules_at(*inner, within));
    parts.push_back({std::move(*inner), std::move(within)});
    std::ranges::move(deeper, std::back_inserter(parts));
  }
  return parts;
}

Result<Repository> open_for(const Call& call, const Words& paths) {
  TENON_TRY(repository, Repository::open(call));
  return descend(std::move(repository), paths);
}

Result<Repository> open_named(const Call& call, const std::optional<std::string>& path) {
  if (!path) return Repository::open(call);
  TENON_TRY(repository, open_for(call, {*path + "/.git"}));
  if (!repository.place().empty() && repository.name_of(*path) == ".") return std::move(repository);
  return fail(Code::not_found, concat(*path, " is no submodule that is checked out"),
              "git_status names the submodules that have changes.");
}

}  // namespace tenon::git
