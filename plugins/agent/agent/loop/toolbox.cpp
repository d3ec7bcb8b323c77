#include "loop/toolbox.hpp"

#include <ranges>

#include "common/claude_tools.hpp"

namespace tenon::agent {

Toolbox::Toolbox(std::vector<Json> descriptors, std::vector<KnownTool> own, Mode mode,
                 const Settings& settings)
    : mode_(mode) {
  auto core = settings.core_tools;
  for (Json& it : descriptors) {
    const std::string name(text_of(it, "name"));
    if (std::ranges::any_of(own, [&](const KnownTool& tool) { return tool.offered.name == name; })) continue;
    // Without it, a conversation's answer would reach nobody.
    if (add(it) && text_of(it, "lane") == "conversation") core.push_back(name);
  }
  offer(std::move(core), settings.max_tools);
  for (KnownTool& tool : own) tools_.emplace(offered_.emplace_back(tool.offered).name, std::move(tool));
}

bool Toolbox::add(Json& descriptor) {
  if (is_true(descriptor, starts_run_mark)) return false;
  const std::string name(text_of(descriptor, "name"));
  KnownTool tool{{name},
                 is_true(descriptor, "readOnly") || is_true(descriptor, keeps_to_run_mark),
                 is_true(descriptor, "readOnly") || is_true(descriptor, "idempotent"),
                 is_true(descriptor, "untrusted")};
  tool.undoable = !tool.read_only && is_true(descriptor, workspace::drafts_mark);
  tool.drafts = mode_ == Mode::propose && tool.undoable;
  // What an interrupted call did to the draft has gone with it.
  tool.idempotent |= tool.drafts;
  tool.renders = is_true(descriptor, "rendersForModels");
  if (!tool.read_only && !tool.drafts && mode_ != Mode::change) {
    withheld_.insert(name);
    return false;
  }
  catalog_.push_back(tool_search::tool_of(descriptor));
  tools_.emplace(name, std::move(tool));
  return true;
}

void Toolbox::learn(std::vector<Json> descriptors) {
  for (Json& it : descriptors) {
    if (!tools_.contains(text_of(it, "name"))) add(it);
  }
}

void Toolbox::offer(std::vector<std::string> core, std::size_t most) {
  if (!tools_.contains("shell")) core.insert(core.end(), {"glob", "list_dir"});
  const auto shown = tool_search::choose(catalog_, core, most);
  for (std::size_t i = 0; i < catalog_.size(); ++i) {
    const tool_search::Tool& it = catalog_[i];
    if (shown[i])
      offered_.push_back(
          {it.name, it.description, it.built_in ? tool_search::slimmed(it.schema) : it.schema});
  }
  if (offered_.size() == catalog_.size()) return;
  // A module's tool keeps its name against these.
  for (auto& it : tool_search::helpers_for(catalog_, shown)) {
    if (tools_.contains(it.name)) continue;
    offered_.push_back({it.name, std::move(it.description), std::move(it.schema)});
    if (it.name == tool_search::search_name)
      tools_.emplace(
          it.name,
          KnownTool{
              .offered = offered_.back(), .read_only = true, .idempotent = true, .own = OwnTool::search});
  }
}

Result<const KnownTool*> Toolbox::find(std::string_view name) const {
  const auto bare = name.substr(name.starts_with("functions.") ? name.find('.') + 1 : 0);
  auto meant = claude::tools_named(bare);
  meant.resize(std::min<std::size_t>(meant.size(), 1));
  meant.insert(meant.begin(), bare);
  for (const auto candidate : meant) {
    if (const auto found = tools_.find(candidate); found != tools_.end()) return &found->second;
    if (!withheld_.contains(candidate)) continue;
    return fail(Code::read_only,
                concat("the tool '", candidate, "' makes changes that this run may not make"),
                "Say in your answer what should be done.");
  }
  return fail(Code::not_found, concat("no tool is named '", name, "'"),
              did_you_mean(name, std::views::keys(tools_),
                           searches() ? concat("Look for one with ", tool_search::search_name, '.')
                                      : "Use one of those offered."));
}

const Json& Toolbox::schema_of(const KnownTool& tool) const {
  const auto found = std::ranges::find(catalog_, tool.offered.name, &tool_search::Tool::name);
  return found != catalog_.end() ? found->schema : tool.offered.input_schema;
}

}  // namespace tenon::agent
