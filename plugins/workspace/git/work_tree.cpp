#include "work_tree.hpp"

#include "tenon/contracts/workspace.hpp"

namespace tenon::git {
namespace {

/// A line of the format "porcelain v2". The old name of a renamed file is the next line of `rest`.
Item parse_item(std::string_view line, std::string_view& rest) {
  const char mark = take_until(line, ' ').front();
  if (mark == '?' || mark == '!')
    return {.kind = mark == '?' ? Item::Kind::untracked : Item::Kind::ignored, .name = std::string(line)};
  Item item{mark == 'u' ? Item::Kind::conflicted : Item::Kind::tracked, line.at(0), line.at(1)};
  for (int fields = 6; fields > 0; --fields) take_until(line, ' ');
  if (mark != 'u') item.staged_id = take_until(line, ' ');
  for (int fields = mark == '1' ? 0 : mark == '2' ? 1 : 3; fields > 0; --fields) take_until(line, ' ');
  item.name = line;
  if (mark == '2') item.old_name = take_until(rest, '\0');
  return item;
}

/// A renamed file with one of its names out of sight counts as added or deleted.
std::optional<Item> visible_part(const Repository& repository, Item item) {
  const bool from_sight = item.old_name && repository.shows(*item.old_name);
  if (!repository.shows(item.name)) {
    if (!from_sight || item.staged != 'R') return std::nullopt;
    return Item{.staged = 'D', .name = *item.old_name};
  }
  if (item.old_name && !from_sight) {
    (item.staged == 'R' || item.staged == 'C' ? item.staged : item.unstaged) = 'A';
    item.old_name.reset();
  }
  return item;
}

}  // namespace

Result<State> read_state(const Repository& repository, const Words& options) {
  TENON_TRY(text,
            repository.read(Words{"status", "--porcelain=v2", "-z", "--ignore-submodules=dirty"} + options));
  State state;
  for (std::string_view rest = text; !rest.empty();) {
    auto line = take_until(rest, '\0');
    if (line.starts_with("# ")) {
      line.remove_prefix(2);
      const std::string key(take_until(line, ' '));
      state.headers[key] = line;
    } else if (auto item = visible_part(repository, parse_item(line, rest))) {
      state.items.push_back(std::move(*item));
    }
  }
  return state;
}

Result<std::map<std::string, std::string>> read_staged_ids(const Repository& repository,
                                                           const Words& pathspecs) {
  TENON_TRY(text, repository.read(Words{"diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames",
                                        "--no-relative", "--"} +
                                  pathspecs));
  const Words items = nul_items(text);
  std::map<std::string, std::string> ids;
  // ":OLD-MODE NEW-MODE OLD-ID NEW-ID LETTER", and then the name.
  for (std::size_t i = 1; i < items.size(); i += 2) ids[items[i]] = split(items[i - 1], ' ').at(3);
  return ids;
}

Result<std::vector<IndexEntry>> read_index(const Repository& repository, const Words& pathspecs) {
  TENON_TRY(text, repository.read(Words{"ls-files", "--stage", "-z", "--"} + pathspecs));
  std::vector<IndexEntry> entries;
  for (std::string_view rest = text; !rest.empty();) {
    std::string facts(take_until(rest, '\t'));
    entries.push_back({std::move(facts), std::string(take_until(rest, '\0'))});
  }
  return entries;
}

Result<> rewrite_index(const Repository& repository, const Words& removed,
                       const std::vector<IndexEntry>& added) {
  // One command makes both changes or neither, but its removals need an id of the right length.
  if (added.empty()) {
    TENON_CHECK(repository.change({"update-index", "--force-remove", "-z", "--stdin"}, nul_list(removed)));
    return {};
  }
  const std::string nothing(split(added.front().facts, ' ').at(1).size(), '0');
  std::string lines;
  for (const std::string& name : removed) lines += concat("0 ", nothing, '\t', name, '\0');
  for (const IndexEntry& entry : added) lines += concat(entry.facts, '\t', entry.name, '\0');
  TENON_CHECK(repository.change({"update-index", "-z", "--index-info"}, lines));
  return {};
}

Result<> change_names(const Repository& repository, const Words& command, const Words& names) {
  if (names.empty()) return {};
  std::string pathspecs;
  for (const std::string& name : names) pathspecs += concat(":(literal)", name, '\0');
  TENON_CHECK(repository.change(command + Words{"--pathspec-from-file=-", "--pathspec-file-nul"}, pathspecs));
  return {};
}

Result<> check_may_write(const Repository& repository, const Words& names, std::string_view deed) {
  for (const auto& name : names) {
    if (!repository.shows(name)) {
      return fail(Code::forbidden, concat(deed, " would change files that are hidden or outside the project"),
                  "Ask the user to do it.");
    }
    TENON_TRY(decision, repository.call().use(workspace::decide, {"./" + repository.path_of(name), true}));
    if (!decision.allowed)
      return fail(Code::read_only, concat(deed, " would change a protected file: ", decision.reason),
                  "Ask the user to do it.");
  }
  return refuse_filtered(repository, names);
}

Result<> check_nothing_is_in_the_way(const Repository& repository, const Words& names) {
  namespace fs = std::filesystem;
  for (const std::string& name : names) {
    for (fs::path step = name; !step.empty(); step = step.parent_path()) {
      std::error_code ignored;
      const auto status = fs::symlink_status(repository.site().top / step, ignored);
      if (!fs::exists(status) || fs::is_directory(status) != (step == name)) continue;
      return fail(Code::conflict,
                  concat("git would remove ", step.native(), " to make room for the file ", name),
                  "Move it away first.");
    }
  }
  return {};
}

Result<> refuse_filtered(const Repository& repository, const Words& names) {
  if (repository.site().filters.empty() || names.empty()) return {};
  TENON_TRY(text, repository.read({"check-attr", "-z", "--stdin", "filter"}, nul_list(names)));
  const Words answers = nul_items(text);
  for (std::size_t i = 0; i + 2 < answers.size(); i += 3) {
    if (!repository.site().filters.contains(answers[i + 2])) continue;
    return fail(Code::forbidden,
                concat(repository.path_of(answers[i]), " needs the filter '", answers[i + 2],
                       "', and no program but git may run while the repository is writable"),
                "Leave that file to the user.");
  }
  return {};
}

Result<> stage(const Repository& repository, const Words& names) {
  if (names.empty()) return {};
  TENON_CHECK(refuse_filtered(repository, names));
  // Unlike `git add`, this takes exact names and does not look into submodules.
  TENON_CHECK(repository.change({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"},
                                nul_list(names)));
  return {};
}

}  // namespace tenon::git
