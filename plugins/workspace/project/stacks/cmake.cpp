#include "common/workspace_members.hpp"
#include "stacks/cmake_presets.hpp"
#include "stacks/detectors.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::project {
namespace {

bool enables_ctest(std::string_view code) {
  return !calls_of("enable_testing", code).empty() ||
         std::ranges::any_of(calls_of("include", code),
                             [](auto module) { return trim(module, " \t\r\n\"") == "CTest"; });
}

}  // namespace

void detect_cmake(Site& site) {
  if (!site.files.has_file("CMakeLists.txt") || site.is_built_from_above()) return;
  const auto code = without_comments(site.text("CMakeLists.txt").value_or(""), cmake_comments);
  const auto declaration = join(calls_of("project", code), " ");
  if (!site.is_root() && declaration.empty()) return;
  // Swift's own tool builds it better.
  if (site.files.has_file("Package.swift") && has(words_in(declaration), "Swift")) return;
  site.found("cmake", "CMakeLists.txt", "a CMake project");
  // Testing is often enabled in an included file, which a folder of tests gives away.
  const bool has_tests = enables_ctest(code) || std::ranges::any_of(cmake_subfolders(code), [](auto& folder) {
                           return folder == "test" || folder == "tests";
                         });
  auto chain = choose_presets(site).value_or(PresetChain{});
  if (!chain.configure.empty()) {
    site.note("CMakePresets.json", concat("the configure preset is '", chain.configure, '\''));
  }
  // A step without a preset has to name the build folder. Where that is unknown, all steps name `build`.
  const bool by_presets_alone = !chain.build.empty() && (!chain.test.empty() || !has_tests);
  const bool own_folder = chain.binary_folder.empty() && !by_presets_alone;
  const auto folder = own_folder ? "build" : shell_word(chain.binary_folder);

  auto command = chain.configure.empty() ? "cmake -S ." : "cmake --preset " + shell_word(chain.configure);
  if (own_folder) command += " -B build";
  command += " && cmake --build ";
  command += own_folder || chain.build.empty() ? folder : "--preset " + shell_word(chain.build);
  if (!own_folder && !chain.test.empty()) {
    command += " && ctest --preset " + shell_word(chain.test);
  } else if (has_tests || !chain.test.empty()) {
    command += concat(" && ctest --test-dir ", folder, " --output-on-failure");
  }
  site.propose({.command = std::move(command), .role = has_tests ? Role::tests : Role::build});
}

}  // namespace tenon::project
