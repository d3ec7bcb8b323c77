#include "stacks/detectors.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::project {

void detect_dotnet(Site& site) {
  if (site.is_covered("dotnet")) return;
  auto solutions = site.files.ending_in({".sln", ".slnx"});
  // Visual Studio keeps C++ in solutions too.
  std::erase_if(solutions,
                [&](const std::string& file) { return contains(site.text(file).value_or(""), ".vcxproj"); });
  const auto projects = site.files.ending_in({".csproj", ".fsproj", ".vbproj"});
  if (solutions.empty() && projects.empty()) return;
  const auto& files = solutions.empty() ? projects : solutions;
  site.found("dotnet", files.front(), "a .NET project");
  for (const auto& file : files) {
    // dotnet refuses to guess between several files.
    const auto operand = solutions.size() + projects.size() > 1 ? ' ' + shell_word("./" + file) : "";
    // `dotnet test` alone would build only the test projects and what they use.
    const auto build = "dotnet build" + operand;
    const auto text = solutions.empty() ? lower_case(site.text(file).value_or("")) : "";
    if (solutions.empty() && !site.is_root() && !contains(text, "test") && !contains(text, "unit")) {
      site.propose({build, Role::build});
    } else {
      site.propose({.command = concat(build, " && dotnet test", operand, " --no-build"),
                    .covers_below = !solutions.empty()});
    }
    // Further solutions are views of the same projects.
    if (!solutions.empty()) return;
  }
}

}  // namespace tenon::project
