#include "scripts/catalog.hpp"

#include "tenon/support/text.hpp"

namespace tenon::project {
namespace {

/// `read` makes a script of an entry's name and value.
template <class Reader>
Scripts scripts_in(const Json& declared, Reader read) {
  Scripts scripts;
  if (!declared.is_object()) return scripts;
  for (const auto& [name, value] : declared.get_ref<const Json::object_t&>())
    scripts[name] = read(name, value);
  return scripts;
}

Script package_script(const std::string& name, const Json& body) {
  return {body.is_string() ? body.get<std::string>() : "", {"pre" + name, "post" + name}};
}

Script deno_task(const std::string& /*name*/, const Json& task) {
  if (task.is_string()) return {task.get<std::string>()};
  return {std::string(text_of(task, "command")), strings_of(member(task, "dependencies"))};
}

/// A line `@NAME` runs another script.
Script composer_script(const std::string& /*name*/, const Json& lines) {
  Script script;
  for (const auto& line : strings_of(lines)) {
    const bool calls = line.starts_with('@') && !line.starts_with("@php ");
    script.body += concat(calls ? "composer " : "", line.substr(line.starts_with('@') ? 1 : 0), '\n');
  }
  return script;
}

/// An executor's options stand in the body as flags.
Script nx_target(const std::string& /*name*/, const Json& target) {
  const Json& options = member(target, "options");
  Script script{concat(text_of(target, "command"), '\n', text_of(options, "command"), '\n'),
                strings_of(member(target, "dependsOn"))};
  for (const Json& item : member(options, "commands"))
    script.body += concat(item.is_string() ? item.get<std::string>() : text_of(item, "command"), '\n');
  for (const auto* option : {"fix", "write", "watch"}) {
    if (is_true(options, option)) script.body += concat("executor --", option, '\n');
  }
  return script;
}

}  // namespace

std::string_view Catalog::file_name(std::string_view folder, Runner runner) {
  const Folder& files = tree_.folder(folder);
  switch (runner) {
    case Runner::package:
      return files.first_file({"package.json"});
    case Runner::nx:
      return files.first_file({"project.json"});
    case Runner::deno:
      return files.first_file({"deno.json", "deno.jsonc"});
    case Runner::composer:
      return files.first_file({"composer.json"});
    case Runner::make:
      return files.first_file({"GNUmakefile", "makefile", "Makefile"});
    case Runner::just:
      return files.first_file({"justfile", "Justfile", ".justfile"});
  }
  return {};
}

const Scripts& Catalog::scripts(const std::string& folder, Runner runner) {
  const auto [known, added] = known_.try_emplace({folder, runner});
  Scripts& scripts = known->second;
  const auto name = added ? file_name(folder, runner) : "";
  if (name.empty()) return scripts;
  const auto file = path_in(folder, name);
  switch (runner) {
    case Runner::package:
      return scripts = scripts_in(member(tree_.json(file), "scripts"), package_script);
    case Runner::nx:
      return scripts = scripts_in(member(tree_.json(file), "targets"), nx_target);
    case Runner::deno:
      return scripts = scripts_in(member(tree_.json(file), "tasks"), deno_task);
    case Runner::composer:
      return scripts = scripts_in(member(tree_.json(file), "scripts"), composer_script);
    case Runner::make:
      return scripts = parse_makefile(tree_.text(file).value_or(""));
    case Runner::just:
      return scripts = parse_justfile(tree_.text(file).value_or(""));
  }
  return scripts;
}

std::string_view Catalog::package_name(std::string_view folder) {
  const auto name = text_of(tree_.json(path_in(folder, "package.json")), "name");
  return name.empty() ? text_of(tree_.json(path_in(folder, "project.json")), "name") : name;
}

}  // namespace tenon::project
