// What an agent gets where there are skills: a line for each, a tool that loads one, and their files in its
// shell. This is a module apart, so that it costs nothing where there are none.
#include <mutex>

#include "tenon/contracts/host.hpp"
#include "tenon/contracts/skills.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/tenon.hpp"

namespace tenon::skills {
namespace {

struct Scope {
  bool project_files = true;
  static constexpr auto fields = tenon::fields(field("projectFiles", &Scope::project_files).defaulted());
};

std::string lines_for(const std::vector<Skill>& skills, std::size_t longest) {
  std::string text;
  for (const Skill& it : skills) {
    const auto start = utf8_prefix(it.description, longest);
    text += concat("- ", it.name, start.empty() ? "" : ": ", start,
                   start.empty() || start.size() == it.description.size() ? "\n" : "...\n");
  }
  return text;
}

/// Descriptions get shorter until all fit. Only then are the last skills left out.
std::string within_budget(const std::vector<Skill>& skills, std::size_t budget) {
  for (const std::size_t longest : {1024, 400, 250, 160, 100, 60}) {
    if (auto text = lines_for(skills, longest); text.size() <= budget) return text;
  }
  std::string text = lines_for(skills, 0);
  if (text.size() > budget) text.resize(text.rfind('\n', budget) + 1);
  return text + "\nThis list is shortened. `tenon skill list` has all, with what each is for.\n";
}

Result<std::string> make_section(const Call& call) {
  TENON_TRY(skills, call.use(list));
  std::erase_if(skills, [](const Skill& it) { return it.only_by_name; });
  if (skills.empty()) return "";
  return concat(
      "Before you start on a task that one of these fits, load its instructions with the tool `skill`.\n\n",
      within_budget(skills, call.instance().setting("skills.promptBytes").get<std::size_t>()));
}

/// A run asks twice as it starts: for its prompt, and for its file /agent/AGENTS.md.
struct LastSection {
  std::mutex mutex;
  std::string run;
  std::string text;
};

/// Another agent finds the skills by itself, and the user's are not for a file of the project's.
Result<std::string> write_section(const Scope& scope, Call& call) {
  if (!scope.project_files) return "";
  const std::string run(text_of(member(call.info().context, "run"), "id"));
  auto& last = call.state<LastSection>();
  if (const std::scoped_lock lock(last.mutex); !run.empty() && run == last.run) {
    last.run.clear();
    return std::move(last.text);
  }
  TENON_TRY(text, make_section(call));
  const std::scoped_lock lock(last.mutex);
  last.run = run;
  return last.text = std::move(text);
}

Result<std::vector<std::string>> list_folders(const Nothing& /*input*/, Call& call) {
  TENON_TRY(skills, call.use(list));
  std::vector<std::string> folders;
  for (Skill& it : skills) {
    if (it.origin != "project" && !has(folders, it.top)) folders.push_back(std::move(it.top));
  }
  return folders;
}

}  // namespace
}  // namespace tenon::skills

TENON_MODULE(module) {
  using namespace tenon;
  module.state<skills::LastSection>();
  // At its first call, its library would have to wait for those of a run's provider.
  module.init([](Instance& instance) { return instance.use(host::boot_soon, {"tenon-skills"}); });
  module.contribute("agentsMd", "Skills", skills::write_section).set("title", "Skills").set("priority", 170);
  module
      .tool("skill", "Load a skill's instructions, or one of its files",
            [](const skills::Wanted& wanted, Call& call) { return call.use(skills::load, wanted); })
      .read_only();
  module.service(skills::folders, skills::list_folders);
}
