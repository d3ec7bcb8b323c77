// A script's comments: its manifest with its commands, and its dependencies.
#include "common/command_lines.hpp"
#include "common/script_sources.hpp"
#include "fuzz.hpp"
#include "python_needs.hpp"

void fuzz(std::string_view input) {
  using namespace tenon;
  if (const auto needs = scripts::python_needs(input, ""); passed(needs)) {
    for (const std::string& it : needs->dependencies)
      expect(!it.starts_with('-'), "no dependency is an option");
  }
  if (passed(scripts::check_python_lock(input))) {
    const auto pins = trim(input).substr(std::min(trim(input).size(), trim(input).find('\n')));
    expect(!contains(pins, "/"), "a lock holds no URL and no path");
  }
  const auto manifest = inline_manifest(input, "script");
  if (!passed(manifest)) return;
  for (const Json& command : items_of(member(*manifest, "commands"))) {
    if (!passed(check_command_line(command))) continue;
    const auto line = command_line(command, member(*manifest, "input"));
    const auto bare = command_line(command, Json::object());
    if (passed(line) && bare && !bare->empty() && member(command, "command")[0].is_string())
      expect(line->at(0) == bare->at(0), "the input never chooses the program");
  }
}
