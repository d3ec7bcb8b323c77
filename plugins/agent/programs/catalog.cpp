#include "catalog.hpp"

#include <set>

namespace tenon::programs {
namespace {

/// A misspelt condition would skip its action in silence.
Result<> check_path(std::string_view path, const std::set<std::string>& steps) {
  const auto keys = split(trim(path), '.');
  if (keys[0] == "input" || keys[0] == "value") return {};
  if (keys[0] == "steps" && (keys.size() == 1 || steps.contains(std::string(keys[1])))) return {};
  return fail(Code::validation,
              concat("'", path, "' starts with none of input, value and steps.NAME of an earlier step"));
}

Result<> check_paths(const Step& step, const std::set<std::string>& earlier) {
  for (const auto& [path, wanted] : step.when) TENON_CHECK(check_path(path, earlier));
  for (const Action& action : step.actions) {
    for (const auto& [path, wanted] : action.when) TENON_CHECK(check_path(path, earlier));
  }
  const std::string text = dump(encode(step));
  for (auto at = text.find("{{steps."); at != std::string::npos; at = text.find("{{steps.", at + 1))
    TENON_CHECK(check_path(text.substr(at + 2, text.find('}', at) - at - 2), earlier));
  return {};
}

const char* fault_of(const Action& it) {
  if (std::ranges::count(std::array{!it.tool, !it.verb, !it.ask, !it.task}, false) != 1)
    return "needs one of tool, verb, ask and task";
  if (it.once && it.retries > 0) return "has both once and retries";
  if (it.agent && !it.task) return "has an agent, but no task";
  if ((it.model || it.output_schema) && !it.task && !it.ask)
    return "has a model or an outputSchema, but neither ask nor task";
  return it.piped && !it.verb ? "has stdin, but no verb" : nullptr;
}

Result<Program> checked(Json descriptor, const Link& link, Names& known) {
  for (const char* hosts : {"kind", "module"}) descriptor.erase(hosts);
  TENON_CHECK(link.use(host::validate, {schema_of<Program>(), descriptor}));
  TENON_TRY(program, decode<Program>(std::move(descriptor)));
  std::set<std::string> names;
  for (const Step& step : program.steps) {
    TENON_CHECK(check_paths(step, names));
    if (!names.insert(step.name).second)
      return fail(Code::validation, concat("two steps are named '", step.name, "'"));
    for (const Action& it : step.actions) {
      if (const char* fault = fault_of(it))
        return fail(Code::validation, concat("an action of the step '", step.name, "' ", fault));
    }
  }
  TENON_CHECK(known.check(program));
  return std::move(program);
}

}  // namespace

Result<Program> read_program(Json descriptor, const Link& link, Names& known) {
  const auto label = concat("the program '", text_of(descriptor, "name"), "' of module '",
                            text_of(descriptor, "module"), "': ");
  auto program = checked(std::move(descriptor), link, known);
  if (program) return program;
  return fail(Code::validation, label + program.error().message, "Correct it in that module.");
}

Result<Program> find_program(const std::string& name, const Link& link) {
  TENON_TRY(declared, link.use(host::contributions, {std::string(program_kind)}));
  Names known(link);
  std::vector<std::string_view> names;
  for (const Json& descriptor : declared) {
    if (names.emplace_back(text_of(descriptor, "name")) == name) return read_program(descriptor, link, known);
  }
  return fail(Code::not_found, concat("no program is named '", name, "'"),
              did_you_mean(name, names, "`tenon program list` shows them."));
}

}  // namespace tenon::programs
