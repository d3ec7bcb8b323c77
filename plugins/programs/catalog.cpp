#include "catalog.hpp"

#include <set>

namespace tenon::programs {
namespace {

Result<Program> checked(Json descriptor, const Link& link) {
  for (const char* hosts : {"kind", "module"}) descriptor.erase(hosts);
  TENON_CHECK(link.use(host::validate, {schema_of<Program>(), descriptor}));
  TENON_TRY(program, decode<Program>(std::move(descriptor)));
  std::set<std::string> names;
  for (const Step& step : program.steps) {
    if (!names.insert(step.name).second)
      return fail(Code::validation, concat("two steps are named '", step.name, "'"));
    for (const Action& it : step.actions) {
      if (std::ranges::count(std::array{!it.tool, !it.verb, !it.ask, !it.task}, false) != 1)
        return fail(Code::validation, concat("each action of the step '", step.name,
                                             "' needs one of tool, verb, ask and task"));
    }
  }
  return std::move(program);
}

}  // namespace

Result<Program> read_program(Json descriptor, const Link& link) {
  const auto label = concat("the program '", text_of(descriptor, "name"), "' of module '",
                            text_of(descriptor, "module"), "': ");
  auto program = checked(std::move(descriptor), link);
  if (program) return program;
  return fail(Code::validation, label + program.error().message, "Correct it in that module.");
}

Result<Program> find_program(const std::string& name, const Link& link) {
  TENON_TRY(declared, link.use(host::contributions, {std::string(program_kind)}));
  std::vector<std::string_view> names;
  for (const Json& descriptor : declared) {
    if (names.emplace_back(text_of(descriptor, "name")) == name) return read_program(descriptor, link);
  }
  return fail(Code::not_found, concat("no program is named '", name, "'"),
              did_you_mean(name, names, "`tenon program list` shows them."));
}

}  // namespace tenon::programs
