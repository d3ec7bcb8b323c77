#include "loop/toolbox.hpp"

namespace tenon::agent {
namespace {

struct Search {
  std::string query;
  static constexpr auto fields =
      tenon::fields(field("query", &Search::query, "Words for what the tool does, or its name"));
};

std::vector<std::string> search_words(std::string_view text) {
  std::string spaced = lower_case(text);
  std::ranges::replace_if(
      spaced, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; }, ' ');
  std::vector<std::string> words;
  for (const auto word : split(spaced, ' ')) {
    if (!word.empty())
      words.emplace_back(word.size() > 3 && word.ends_with('s') ? word.substr(0, word.size() - 1) : word);
  }
  return words;
}

}  // namespace

Toolbox::Toolbox(const std::vector<Json>& descriptors, std::vector<KnownTool> own, Mode mode,
                 const Settings& settings)
    : core_(settings.core_tools.begin(), settings.core_tools.end()) {
  for (const Json& it : descriptors) {
    if (is_true(it, starts_run_mark)) continue;
    KnownTool tool{{std::string(text_of(it, "name")), std::string(text_of(it, "description")),
                    it.value("inputSchema", Json{{"type", "object"}})},
                   is_true(it, "readOnly") || is_true(it, keeps_to_run_mark),
                   is_true(it, "readOnly") || is_true(it, "idempotent"),
                   is_true(it, "untrusted")};
    tool.undoable = !tool.read_only && is_true(it, workspace::drafts_mark);
    tool.drafts = mode == Mode::propose && tool.undoable;
    // What an interrupted call did to the draft has gone with it.
    tool.idempotent |= tool.drafts;
    if (tool.read_only || tool.drafts || mode == Mode::change) {
      tools_.push_back(std::move(tool));
    } else {
      withheld_.insert(tool.offered.name);
    }
  }
  searches_ = tools_.size() > settings.max_tools;
  if (searches_) {
    own.push_back({.offered = {std::string(search_name),
                               concat("Find more of the ", tools_.size(),
                                      " tools. Those found can be called from then on"),
                               schema_of<Search>()},
                   .read_only = true,
                   .idempotent = true,
                   .own = OwnTool::search});
  }
  for (KnownTool& tool : own) {
    std::erase_if(tools_, [&](const KnownTool& other) { return other.offered.name == tool.offered.name; });
    core_.insert(tool.offered.name);
    tools_.push_back(std::move(tool));
  }
}

Result<const KnownTool*> Toolbox::find(const std::string& name) const {
  const auto name_of_tool = [](const KnownTool& tool) -> const std::string& { return tool.offered.name; };
  if (const auto found = std::ranges::find(tools_, name, name_of_tool); found != tools_.end()) return &*found;
  if (withheld_.contains(name)) {
    return fail(Code::read_only, concat("the tool '", name, "' makes changes that this run may not make"),
                "Say in your answer what should be done.");
  }
  std::vector<std::string_view> names;
  names.reserve(tools_.size());
  for (const KnownTool& tool : tools_) names.emplace_back(tool.offered.name);
  return fail(
      Code::not_found, concat("no tool is named '", name, "'"),
      did_you_mean(name, names,
                   searches_ ? concat("Look for one with ", search_name, '.') : "Use one of those offered."));
}

std::vector<model::Tool> Toolbox::offer(const std::set<std::string>& loaded) const {
  std::vector<model::Tool> offered;
  for (const KnownTool& tool : tools_) {
    if (!searches_ || core_.contains(tool.offered.name) || loaded.contains(tool.offered.name))
      offered.push_back(tool.offered);
  }
  return offered;
}

std::vector<const KnownTool*> Toolbox::search(std::string_view query) const {
  constexpr std::size_t most = 8;
  std::vector<std::pair<double, const KnownTool*>> scored;
  std::vector<std::pair<std::vector<std::string>, std::vector<std::string>>> texts;
  for (const KnownTool& tool : tools_) {
    scored.emplace_back(tool.offered.name == query ? -1000 : 0, &tool);
    texts.emplace_back(search_words(tool.offered.name), search_words(tool.offered.description));
  }
  // A word counts more in a name, and the fewer tools have it.
  for (const auto& word : search_words(query)) {
    const auto weight = [&](const auto& text) {
      return (has(text.first, word) ? 2 : 0) + (has(text.second, word) ? 1 : 0);
    };
    const auto holders = static_cast<double>(std::ranges::count_if(texts, weight));
    for (std::size_t i = 0; holders > 0 && i < texts.size(); ++i)
      scored[i].first -= weight(texts[i]) / holders;
  }
  std::ranges::sort(scored);
  std::vector<const KnownTool*> best;
  for (const auto& [score, tool] : scored) {
    if (score < 0 && best.size() < most && tool->own == OwnTool::none) best.push_back(tool);
  }
  return best;
}

}  // namespace tenon::agent
