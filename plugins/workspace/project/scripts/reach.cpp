#include "scripts/reach.hpp"

#include <utility>

#include "common/shell_words.hpp"
#include "scripts/calls.hpp"
#include "scripts/hazards.hpp"
#include "tenon/support/text.hpp"

namespace tenon::project {
namespace {

class Walk {
 public:
  Walk(ScriptId start, Catalog& catalog) : start_(std::move(start)), catalog_(catalog) {}

  void call(const ScriptId& script, bool unwatched) {
    if (seen_.emplace(script, unwatched).second) pending_.emplace_back(script, unwatched);
  }

  /// `body` is a command line of `owner`, which starts in one of `folders`.
  void read(std::string_view body, const ScriptId& owner, Words folders, bool unwatched) {
    for (auto& words : shell_commands(body)) {
      const Invocation command(std::move(words));
      if (command.only_prints()) continue;
      if (is_among(command.program(), "cd pushd")) {
        folders = after_moving(folders, command.subcommand(), owner, contains(body, "("));
        continue;
      }
      if (const auto hazard = reach_.hazard ? std::nullopt : hazard_of(command, unwatched)) {
        reach_.hazard = concat("it ", hazard->effect, " (", hazard->cause,
                               owner == start_ ? "" : " in " + title_of(owner), ')');
      }
      for (const auto& folder : folders) {
        Calls calls = scripts_called_by(command, folder, catalog_);
        reach_.passes_limit |= calls.spreads && !catalog_.parts().complete;
        for (const auto& script : calls.scripts) call(script, command.is_unwatched());
        reach_.steps.push_back({folder, command, std::move(calls.scripts)});
      }
      if (!command.takes_commands()) continue;
      for (const auto& word : command.words()) {
        // Each level drops a layer of quotes, so the recursion ends.
        if (contains(word, " ") && word.size() < body.size()) read(word, owner, folders, unwatched);
      }
    }
  }

  Reach finish() && {
    while (!pending_.empty()) {
      const auto [id, unwatched] = std::move(pending_.back());
      pending_.pop_back();
      const Scripts& scripts = catalog_.scripts(id.folder, id.runner);
      const auto script = scripts.find(id.name);
      if (script == scripts.end()) continue;
      reach_.scripts.insert(id);
      if (const auto effect = effect_of_name(id.name); !effect.empty() && !reach_.hazard) {
        reach_.hazard = id == start_ ? concat("its name says it ", effect)
                                     : concat("it ", effect, " (", title_of(id), ')');
      }
      // Each line of a recipe has a shell of its own.
      const std::string_view body = script->second.body;
      for (const auto line : id.runner == Runner::package ? std::vector{body} : split(body, '\n'))
        read(line, id, {id.folder}, unwatched);
      for (const auto& name : script->second.companions) {
        if (scripts.contains(name)) call({id.folder, id.runner, name}, false);
      }
    }
    return std::move(reach_);
  }

 private:
  std::string title_of(const ScriptId& script) const {
    if (script.folder == start_.folder) return script.name;
    return concat(script.name, " of ", script.folder.empty() ? "the root" : script.folder);
  }

  /// The end of a subshell is not seen, so where there may be one, the script's own folder stays possible.
  Words after_moving(const Words& folders, std::string_view path, const ScriptId& owner, bool subshells) {
    Words after;
    if (subshells || path == "-") after.push_back(owner.folder);
    for (const auto& from : folders) {
      for (auto& folder : folders_meant_by(path, from, catalog_)) {
        const bool exists =
            folder.empty() || catalog_.tree().folder(folder_of(folder)).has_folder(base_name(folder));
        if (exists && !has(after, folder) && after.size() <= most_parts) after.push_back(std::move(folder));
      }
    }
    return after.empty() ? folders : after;
  }

  ScriptId start_;
  Catalog& catalog_;
  Reach reach_;
  /// With whether the caller has switched watching off.
  std::set<std::pair<ScriptId, bool>> seen_;
  std::vector<std::pair<ScriptId, bool>> pending_;
};

}  // namespace

Reach reach_of(const ScriptId& script, Catalog& catalog) {
  Walk walk(script, catalog);
  walk.call(script, false);
  return std::move(walk).finish();
}

Reach reach_of(std::string_view command_line, const std::string& folder, Catalog& catalog) {
  const ScriptId line{.folder = folder};
  Walk walk(line, catalog);
  walk.read(command_line, line, {folder}, false);
  return std::move(walk).finish();
}

}  // namespace tenon::project
