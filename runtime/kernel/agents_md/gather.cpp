#include "kernel/agents_md/gather.hpp"

#include "common/instruction_files.hpp"
#include "tenon/contracts/path_rules.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

constexpr int commands_priority = 100;
constexpr int guidance_priority = 150;
constexpr int project_priority = 200;

// How specific each sort of part is. A project's file counts one more for each folder of depth.
constexpr int fixed_fragment = 0;
constexpr int catalog_text = 1;
constexpr int computed_fragment = 2;
constexpr int project_file = 3;
constexpr int indispensable = 1'000'000;

/// A list item, with the further lines of `text` indented beneath it.
std::string list_item(std::string_view code, std::string_view text) {
  std::string item = concat("- `", code, '`');
  bool first = true;
  for (const auto line : split(trim(text), '\n')) {
    item += concat(first ? (line.empty() ? "" : ": ") : line.empty() ? "\n" : "\n  ", line);
    first = false;
  }
  return item + '\n';
}

std::string commands_text(const Registry& registry, const AgentsMdScope& scope) {
  constexpr std::size_t few = 20;
  auto verbs = registry.usable("verb", scope.reader);
  std::erase_if(verbs, [&](const Entry* it) {
    return !scope.tools && (it->is_built_in() || !it->contribution->twin.empty());
  });
  if (!scope.tools && verbs.size() > few)
    return concat("`tenon --help` in the shell lists ", verbs.size(), " commands of the user's.");
  std::ranges::sort(verbs, {}, &Entry::name);
  std::string text;
  for (const Entry* verb : verbs) {
    const Contribution& it = *verb->contribution;
    // An action's prompt stands under Tool guidance, where the reader may use its tool.
    const auto prompt = it.twin.empty() ? it.text : "";
    text += list_item(concat("tenon ", verb->name, it.detail.empty() ? "" : " ", it.detail),
                      concat(trim(it.summary), '\n', prompt));
  }
  return text.empty()
             ? text
             : "Run these in the shell. Add `--json` for JSON, or `--help` for the arguments.\n\n" + text;
}

std::string guidance_text(const Registry& registry, const Viewer& reader) {
  std::string text;
  for (const Entry* tool : registry.usable("tool", reader)) {
    if (!trim(tool->contribution->text).empty()) text += list_item(tool->name, tool->contribution->text);
  }
  return text;
}

}  // namespace

std::map<const Entry*, std::string> AgentsMdWriter::compute_fragments(const Link& link,
                                                                      const AgentsMdScope& scope) const {
  const Viewer& reader = scope.reader;
  std::map<const Entry*, std::string> texts;
  const Narrowing as_reader{reader.caller.audience, reader.caller.lane, reader.caller.customer_facing};
  for (const Entry* entry : registry_.usable("agentsMd", reader)) {
    if (!entry->contribution->handler || !booter_.boot(*entry->module)) continue;
    auto text = link.call<std::optional<std::string>>(
        "agentsMd", entry->name, scope.project_files ? Json::object() : Json{{"projectFiles", false}},
        {.module = std::string(entry->module->name), .caller = as_reader});
    if (text) {
      texts.emplace(entry, text->value_or(""));
    } else {
      log_.write(TENON_LOG_WARNING, entry->module->name,
                 concat("its section '", entry->name, "' is left out: ", text.error().message));
    }
  }
  return texts;
}

/// What the path rules hide is no part of a prompt either.
Result<> AgentsMdWriter::check_is_visible(const Link& link, const std::filesystem::path& name) const {
  for (const Entry* judge : registry_.all(host::path_judge_kind)) {
    if (judge->module->state() == State::disabled || judge->module->confined) continue;
    TENON_CHECK(link.call<Json>(host::path_judge_kind, judge->name, host::PathArguments{{name.native()}},
                                {.module = std::string(judge->module->name)}));
  }
  return {};
}

void AgentsMdWriter::add_project_files(std::vector<Part>& parts, const Link& link,
                                       const Viewer& viewer) const {
  const auto warn = [&](const std::string& fault) { log_.write(TENON_LOG_WARNING, "", fault); };
  const std::filesystem::path home = places_.home;
  // Whoever has signed in to a server is not the user.
  for (const auto& folder : {places_.settings, home / ".agents", home / ".codex", home / ".claude"}) {
    const auto file =
        viewer.caller.identity || !is_present(folder) ? std::nullopt : instructions::file_in(folder);
    if (!file) continue;
    auto text = instructions::Reader("/", instructions::check_is_prose, warn).read(*file);
    parts.push_back({"host", "From the user", std::move(text), project_priority, project_file});
    break;
  }
  const auto check = [&](const std::filesystem::path& file) { return check_is_visible(link, file); };
  instructions::Reader reader(places_.root, check, warn);
  std::vector<std::filesystem::path> folders{places_.root};
  for (const auto& step : places_.start.lexically_relative(places_.root)) {
    if (step != ".") folders.push_back(folders.back() / step);
  }
  int depth = 0;
  for (const auto& folder : folders) {
    if (const auto file = instructions::file_in(folder)) {
      parts.push_back({"host", concat("From ", file->lexically_relative(places_.root).native()),
                       reader.read(*file), project_priority, project_file + ++depth});
    }
  }
}

host::AgentsMd AgentsMdWriter::generate(const Link& link, const AgentsMdScope& scope) const {
  for (const char* kind : {"agentsMd", "verb", "tool"}) booter_.boot_dynamic(kind);
  catalog_.check_libraries();
  // First, since a module that fails to boot here must contribute nothing at all.
  auto computed = compute_fragments(link, scope);

  std::vector<Part> parts;
  if (scope.title) parts.push_back({"host", "", "# Instructions for agents", 0, indispensable});
  if (scope.verbs)
    parts.push_back({"host", "Commands", commands_text(registry_, scope), commands_priority, catalog_text});
  if (scope.tools)
    parts.push_back(
        {"host", "Tool guidance", guidance_text(registry_, scope.reader), guidance_priority, catalog_text});
  if (scope.project_files) add_project_files(parts, link, scope.reader);
  // Such a section is about tools that were added at boot too. Where those are many, a search brings it.
  constexpr std::ptrdiff_t few_added = 12;
  const bool are_many = !scope.tools && std::ranges::count_if(registry_.usable("tool", scope.reader),
                                                              &Entry::added) > few_added;
  for (const Entry* entry : registry_.usable("agentsMd", scope.reader)) {
    const Contribution& it = *entry->contribution;
    if (are_many && entry->added != nullptr && !it.handler && entry->module->is_shipped()) continue;
    parts.push_back({std::string(entry->module->name), std::string(it.summary),
                     it.handler ? std::move(computed[entry]) : std::string(it.text), it.priority,
                     it.handler ? computed_fragment : fixed_fragment});
  }
  const auto usual = value_at(settings_.values, "agentsMd.maxBytes").get<std::size_t>();
  return compose_agents_md(parts, scope.budget.value_or(usual));
}

}  // namespace tenon::runtime
