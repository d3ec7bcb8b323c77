#include "finding.hpp"

#include <ranges>
#include <set>

#include "common/environment.hpp"
#include "common/front_matter.hpp"
#include "common/secret_files.hpp"
#include "common/skill_files.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/workspace/reading.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::skills {
namespace {

class Search {
 public:
  explicit Search(const Call& call) : call_(call) {}

  /// The user's own links may lead anywhere, and a repository's only to itself.
  void look_in(const fs::path& folder, const char* origin, const fs::path& bound) {
    for (const fs::path& place : skill_folders_in(folder)) {
      std::error_code fault;
      const fs::path real = fs::canonical(place, fault);
      if (fault || !folders_.insert(real).second) continue;
      Skill skill{.origin = origin, .folder = real, .top = real};
      const auto text = lies_in(real.native(), bound.native())
                            ? read_skill_file(call_, skill, skill_file)
                            : fail(Code::forbidden, "it is a link that leads out of the project");
      if (!text) {
        found.left_out.push_back({place.filename(), concat(place.native(), ": ", text.error().message)});
        continue;
      }
      const FrontMatter file = split_front_matter(as_utf8(decode_text(*text)));
      skill.name = skill_name(text_of(file.fields, "name"), place);
      skill.description = description_of(file);
      skill.only_by_name = is_true(file.fields, "disable-model-invocation");
      add(std::move(skill));
    }
  }

  void add_declared(const Json& declared) {
    const std::string name(text_of(declared, "name"));
    const std::string top(text_of(declared, "moduleFolder"));
    const std::string below(text_of(declared, "folder", "skills/" + name));
    // To take a path apart costs more than all the rest, and there may be hundreds.
    const bool is_plain = !contains(below, ".") && !contains(concat('/', below, '/'), "//");
    const std::string folder = is_plain
                                   ? concat(top, '/', below)
                                   : (fs::path(top) / below / "").lexically_normal().parent_path().native();
    if (top.empty() || !lies_in(folder, top))
      return found.left_out.push_back(
          {name, concat("the skill '", name, "': its folder is not in its module's")});
    add({name, std::string(text_of(declared, "description")), std::string(text_of(declared, "module")),
         folder, top, is_true(declared, "onlyByName")});
  }

  Found found;

 private:
  void add(Skill skill) {
    if (!names_.insert(skill.name).second) {
      // Repositories keep a copy for each agent.
      const auto& first = *std::ranges::find(found.skills, skill.name, &Skill::name);
      skill.name = concat(skill.origin, ':', skill.name);
      if (first.origin == skill.origin || !names_.insert(skill.name).second)
        return found.left_out.push_back({fs::path(skill.folder).filename(),
                                         concat(skill.folder, ": ", first.folder, " has the same name")});
    }
    found.skills.push_back(std::move(skill));
  }

  const Call& call_;
  std::set<fs::path> folders_;
  std::set<std::string> names_;
};

}  // namespace

Result<Found> find_skills(const Call& call) {
  const Instance& instance = call.instance();
  const fs::path home = users_home();
  Search search(call);
  // Whoever has signed in to a server is not the user.
  const bool is_the_user = !call.info().caller.identity;
  for (const char* name : {".agents/skills", ".claude/skills"}) {
    if (instance.root() != home) search.look_in(instance.root() / name, "project", instance.root());
  }
  for (const char* name : {".agents/skills", ".claude/skills"}) {
    if (is_the_user && !home.empty()) search.look_in(home / name, "user", "/");
  }
  TENON_TRY(declared, call.use(host::contributions, {std::string(skill_kind), true}));
  for (const Json& it : declared) search.add_declared(it);
  return std::move(search.found);
}

Result<Skill> skill_named(const Call& call, std::string_view name) {
  TENON_TRY(found, find_skills(call));
  for (Skill& skill : found.skills) {
    if (skill.name == name || concat(skill.origin, ':', skill.name) == name) return std::move(skill);
  }
  for (const auto& [its_name, cause] : found.left_out) {
    if (its_name == name)
      return fail(Code::validation, concat("the skill is left out: ", cause), "Correct that.");
  }
  return fail(Code::not_found, concat("no skill is named '", name, "'"),
              did_you_mean(name, found.skills | std::views::transform(&Skill::name),
                           "`tenon skill list` shows them."));
}

Result<std::string> read_skill_file(const Call& call, const Skill& skill, const fs::path& file) {
  constexpr std::size_t most_bytes = 16 << 20;
  std::error_code fault;
  const fs::path named = file == skill_file ? skill_file_in(skill.folder) : skill.folder / file;
  const fs::path real = fs::canonical(named, fault);
  if (fault) return fail(system_error("read", named.native(), fault.value()));
  const bool is_projects = skill.origin == "project";
  // A dotfile manager links each file of the user's.
  const bool is_linked = skill.origin == "user" && lies_in(named.lexically_normal().native(), skill.top);
  const fs::path top = is_projects ? call.instance().root() : fs::canonical(skill.top, fault);
  if ((!is_linked && !lies_in(real.native(), top.native())) ||
      secret_form_of(real.native()) == SecretForm::variables)
    return fail(Code::forbidden, concat(file.native(), " is no file of that skill's"),
                "Name one of its own files.");
  if (is_projects) {
    // Unlike workspace.decide, this needs only the rules that hide, and so lists no folder on the way.
    TENON_CHECK(call.use(workspace::read, {.path = real, .length = 0},
                         {.caller = Narrowing{.audience = Audience::agent}}));
  }
  return tenon::read_file(real, most_bytes);
}

std::vector<std::string> files_of(const Skill& skill) {
  constexpr std::size_t most_files = 512;
  std::vector<std::string> files;
  std::error_code fault;
  for (fs::recursive_directory_iterator it(skill.folder, fault), end;
       !fault && it != end && files.size() < most_files; it.increment(fault)) {
    const std::string name = it->path().filename();
    if (name.starts_with('.') || name == "node_modules" || name == "__pycache__") {
      it.disable_recursion_pending();
    } else if (std::error_code ignored; it->is_regular_file(ignored)) {
      files.push_back(it.depth() == 0 && lower_case(name) == "skill.md"
                          ? skill_file
                          : it->path().lexically_relative(skill.folder));
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace tenon::skills
