#include "cli/builtin/contributions.hpp"
#include "cli/help.hpp"
#include "kernel/catalog/resolve.hpp"

namespace tenon::runtime {
namespace {

struct ModuleRow {
  std::string name;
  std::string version;
  State state = State::ready;
  std::string description;
  std::optional<std::string> reason;
  std::optional<std::string> hint;
  static constexpr auto fields =
      tenon::fields(field("name", &ModuleRow::name), field("version", &ModuleRow::version),
                    field("state", &ModuleRow::state), field("description", &ModuleRow::description),
                    field("reason", &ModuleRow::reason), field("hint", &ModuleRow::hint));
};

struct ModuleInfoInput {
  std::string name;
  static constexpr auto fields =
      tenon::fields(field("name", &ModuleInfoInput::name, "The module").positional().format("module-name"));
};

bool is_broken(const Module& module) {
  return module.state() == State::failed || module.state() == State::skipped;
}

ModuleRow row_of(const Module& module) {
  ModuleRow row{std::string(module.name), std::string(module.manifest().version), module.state(),
                std::string(module.manifest().description)};
  if (!module.usable()) {
    row.reason = module.problem().message;
    row.hint = module.problem().hint;
  }
  return row;
}

std::vector<ModuleRow> rows_of(std::span<Module* const> modules) {
  std::vector<ModuleRow> rows;
  for (const Module* module : modules) {
    if (!module->is_host()) rows.push_back(row_of(*module));
  }
  return rows;
}

Result<std::vector<ModuleRow>> list_modules(const Nothing& /*input*/, Call& call) {
  const Catalog& catalog = kernel_of(call).catalog;
  catalog.check_libraries();
  return rows_of(catalog.boot_order());
}

Result<std::vector<ModuleRow>> boot_modules(const Nothing& /*input*/, Call& call) {
  Kernel& kernel = kernel_of(call);
  // A reload meanwhile would put a module that has not been tried in the place of one that failed.
  const auto modules = kernel.catalog.boot_order();
  kernel.booter.boot(modules);
  if (std::ranges::any_of(modules, [](const Module* it) { return is_broken(*it); })) call.set_status(1);
  return rows_of(modules);
}

std::string module_table(const std::vector<ModuleRow>& modules) {
  std::vector<Row> rows;
  std::string problems;
  for (const auto& it : modules) {
    const bool disabled = it.state == State::disabled;
    rows.push_back({it.name, it.version, std::string(name_of(it.state)),
                    std::string(headline(disabled ? *it.reason : it.description))});
    if (it.reason && !disabled)
      problems += concat('\n', it.name, ' ', name_of(it.state), ": ", *it.reason, "\nhint: ", *it.hint, '\n');
  }
  return printable(align_rows(rows) + problems);
}

Result<Json> describe_module_named(const ModuleInfoInput& input, Call& call) {
  Kernel& kernel = kernel_of(call);
  kernel.catalog.check_libraries();
  const Module* module = module_named(kernel.catalog.by_name(), input.name);
  if (module == nullptr || module->is_host()) {
    return fail(
        Code::not_found,
        concat("no module is named '", input.name, "'", suggest_module(kernel.catalog.by_name(), input.name)),
        "`tenon module list` shows what is installed.");
  }
  Json info = encode(row_of(*module));
  info["folder"] = module->folder().native();
  if (!module->manifest().library.empty() || module->manifest().runs_programs)
    info["runsIn"] = module->confined ? "worker" : "host";
  if (!module->built_from.empty()) info["source"] = module->built_from;
  info["requires"] = info["requiredBy"] = info["contributions"] = Json::array();
  const Json document = module->document().value_or(Json());
  for (const char* key : {"library", "script", "requires", "optional", "consumes", "dynamic", "lazy",
                          "permissions", "limits"}) {
    if (document.contains(key)) info[key] = document[key];
  }
  for (const auto& [path, rules] : member(document, "settings").items()) info["settings"].push_back(path);
  for (const Module* other : kernel.catalog.boot_order()) {
    if (std::ranges::find(other->needs, module, &Need::module) != other->needs.end())
      info["requiredBy"].push_back(other->name);
  }
  for (const Installed* hidden : kernel.catalog.hidden()) {
    if (hidden->manifest.name == module->name) info["hides"].push_back(hidden->folder().native());
  }
  for (const Entry* entry : kernel.registry.of_module(*module)) {
    info["contributions"].push_back(Json{
        {"kind", entry->kind()}, {"name", entry->name}, {"summary", headline(entry->contribution->summary)}});
  }
  return info;
}

std::string module_details(const Json& info) {
  return render_result(
      info, {"name",     "version",     "description", "state",    "reason",   "hint",     "folder",
             "source",   "library",     "script",      "runsIn",   "requires", "optional", "requiredBy",
             "settings", "permissions", "limits",      "consumes", "dynamic",  "lazy",     "hides"},
      {});
}

}  // namespace

void warn_of_broken_modules(Kernel& kernel) {
  constexpr int most = 5;
  int count = 0;
  for (const Module* module : kernel.catalog.boot_order()) {
    if (is_broken(*module) && ++count <= most)
      kernel.log.write(TENON_LOG_WARNING, "", module->unavailable().message);
  }
  if (count > most)
    kernel.log.write(TENON_LOG_WARNING, "",
                     concat(count - most, " more cannot boot: see `tenon module list`"));
}

void add_module_verbs(tenon::Module& module) {
  module.verb("module list", "List the modules in boot order, without loading any", list_modules)
      .read_only()
      .render(module_table);
  module.verb("module boot", "Boot every enabled module, and fail if one cannot", boot_modules)
      .read_only()
      .render(module_table);
  module.verb("module info", "Show what a module needs and offers", describe_module_named)
      .read_only()
      .render(module_details);
}

}  // namespace tenon::runtime
