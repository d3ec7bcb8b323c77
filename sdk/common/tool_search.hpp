// Of many tools, a model is shown a few. It finds the others with a search, and calls them through one more
// tool, so that the list which it was shown never changes. No I/O.
#pragma once

#include <cmath>
#include <map>
#include <span>

#include "tenon/json.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::tool_search {

inline constexpr std::string_view search_name = "search_tools";
inline constexpr std::string_view call_name = "call_tool";

struct Tool {
  std::string name;
  std::string description;
  Json schema;
  /// It comes with Tenon.
  bool built_in = false;
  /// Its server, if it has one, and what that says of itself. Only one of its tools need have the second.
  std::string group{};
  std::string guide{};
};

/// From a descriptor of host.contributions, with origins. It takes the schema out of that.
inline Tool tool_of(Json& descriptor) {
  const auto description = trim(text_of(descriptor, "description"));
  const auto guidance = trim(text_of(descriptor, "prompt"));
  const char* between = guidance.empty() || description.empty() ? ""
                        : description.ends_with('.')            ? " "
                                                                : ". ";
  Json& schema = descriptor["inputSchema"];
  return {std::string(text_of(descriptor, "name")),
          concat(description, between, guidance),
          schema.is_object() ? std::move(schema) : Json{{"type", "object"}},
          is_true(descriptor, "builtIn"),
          std::string(text_of(descriptor, "group")),
          std::string(text_of(descriptor, "guide"))};
}

/// Without the bounds that no sensible call meets. The host still checks them.
inline Json slimmed(Json schema) {
  if (!schema.is_object()) return schema;
  for (const char* key : {"minLength", "minItems", "minimum", "maximum", "format"}) schema.erase(key);
  if (member(schema, "additionalProperties") == Json(false)) schema.erase("additionalProperties");
  if (schema.contains("items")) schema["items"] = slimmed(std::move(schema["items"]));
  if (!schema.contains("properties")) return schema;
  for (Json& property : schema["properties"]) property = slimmed(std::move(property));
  return schema;
}

/// Which are shown: all up to `most`. Otherwise the core ones, and the user's own and their servers' while
/// they fit.
inline std::vector<bool> choose(std::span<const Tool> tools, const std::vector<std::string>& core,
                                std::size_t most) {
  std::vector<bool> shown(tools.size(), tools.size() <= most);
  const auto show = [&](const auto& is_meant, bool must_fit) {
    const auto count = std::ranges::count(shown, true) + std::ranges::count_if(tools, is_meant);
    for (std::size_t i = 0; i < tools.size() && (!must_fit || std::cmp_less_equal(count, most)); ++i)
      shown[i] = shown[i] || is_meant(tools[i]);
  };
  show([&](const Tool& it) { return has(core, it.name); }, false);
  show([](const Tool& it) { return !it.built_in && it.group.empty(); }, true);
  show([](const Tool& it) { return !it.group.empty(); }, true);
  return shown;
}

/// The search and the tool that calls. The first names what is not shown, as far as there is room.
inline std::array<Tool, 2> helpers_for(std::span<const Tool> tools, const std::vector<bool>& shown) {
  std::array<std::vector<std::string>, 3> names;
  for (std::size_t i = 0; i < tools.size(); ++i) {
    auto& list = names.at(tools[i].built_in ? 2 : tools[i].group.empty() ? 0 : 1);
    std::string name = !tools[i].group.empty()                                  ? tools[i].group
                       : tools[i].built_in && tools[i].name.starts_with("git_") ? "git_*"
                                                                                : tools[i].name;
    if (!shown[i] && !has(list, name)) list.push_back(std::move(name));
  }
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < names.size(); ++i) {
    constexpr std::size_t most_bytes = 300;
    std::string line = join(names.at(i), ", ");
    if (line.size() > most_bytes) line = line.substr(0, line.rfind(',', most_bytes)) + ", ...";
    if (!line.empty()) lines.push_back(concat(i == 1 ? "those of the servers " : "", line));
  }
  std::string text =
      concat("Find any of ", std::ranges::count(shown, false), " more tools: ", join(lines, "; "));
  const auto object = [](Json properties, const char* required) {
    return Json{
        {"type", "object"}, {"properties", std::move(properties)}, {"required", Json::array({required})}};
  };
  const Json words{{"type", "string"}};
  return {Tool{std::string(search_name), std::move(text), object({{"query", words}}, "query")},
          Tool{std::string(call_name), "Call a tool that was found",
               object({{"name", words}, {"arguments", {{"type", "object"}}}}, "name")}};
}

namespace detail {

/// Words that people and tools use for one thing. The first stands for all.
inline constexpr std::array synonyms{"create add new make insert open file submit",
                                     "delete remove erase drop destroy discard forget",
                                     "get read show fetch view retrieve display see look",
                                     "list all enumerate which",
                                     "update change edit modify set alter",
                                     "search find query lookup locate",
                                     "folder directory dir",
                                     "repository repo",
                                     "issue ticket bug",
                                     "pull pr",
                                     "picture image photo",
                                     "send post",
                                     "run execute exec",
                                     "move rename",
                                     "website url web site",
                                     "database db",
                                     "user person people member account",
                                     "stop cancel kill abort",
                                     "count many",
                                     "press key keyboard",
                                     "time clock"};

inline std::string stem_of(std::string word) {
  for (const std::string_view ending : {"ies", "ing", "ed", "ions", "ion", "es", "s", "e", "y"}) {
    if (word.size() < ending.size() + 3 || !word.ends_with(ending) || word.ends_with("ss")) continue;
    word.erase(word.size() - ending.size());
    break;
  }
  if (word.size() > 3 && word.back() == word[word.size() - 2]) word.pop_back();
  return word;
}

/// Also parted at each capital of a name in camel case.
inline std::vector<std::string> stems_in(std::string_view text) {
  std::string spaced;
  for (unsigned char last = 0; const unsigned char letter : text) {
    if (std::isupper(letter) != 0 && std::islower(last) != 0) spaced += ' ';
    spaced += letter < 0x80 && std::isalnum(letter) == 0 ? ' ' : static_cast<char>(std::tolower(letter));
    last = letter;
  }
  std::vector<std::string> stems;
  for (const auto word : split(spaced, ' ')) {
    constexpr std::array fillers{"a",  "an", "the", "of",   "to",   "in",   "on",   "for", "and", "or",
                                 "my", "is", "it",  "this", "that", "with", "from", "i",   "me",  "mcp"};
    if (!word.empty() && !has(fillers, word)) stems.push_back(stem_of(std::string(word)));
  }
  return stems;
}

using Weights = std::map<std::string, double, std::less<>>;

/// As in BM25F: a word counts most in the name, and less in a long text.
inline Weights weights_of(const Tool& tool) {
  Weights weights;
  const auto add = [&](std::string_view text, double weight, double usual_length) {
    const auto stems = stems_in(text);
    for (const std::string& stem : stems)
      weights[stem] += weight / (0.4 + (0.6 * static_cast<double>(stems.size()) / usual_length));
  };
  add(tool.name, 3, 4);
  add(utf8_prefix(tool.description, 600), 1, 20);
  std::string parameters;
  for (const auto& [name, schema] : member(tool.schema, "properties").items())
    parameters += concat(name, ' ', utf8_prefix(text_of(schema, "description"), 100), ' ');
  add(parameters, 0.3, 25);
  return weights;
}

inline double weight_in(const Weights& weights, const std::string& stem,
                        const std::vector<std::string>& kin) {
  const auto weight_of = [&](const std::string& it) { return weights.contains(it) ? weights.at(it) : 0; };
  double weight = weight_of(stem);
  for (const std::string& other : kin) weight = std::max(weight, 0.4 * weight_of(other));
  return weight;
}

}  // namespace detail

/// The best matches, best first.
inline std::vector<const Tool*> search(std::span<const Tool> tools, std::string_view query) {
  constexpr std::size_t most = 5;
  std::vector<std::pair<double, const Tool*>> scored;
  std::vector<detail::Weights> texts;
  for (const Tool& tool : tools) {
    if (tool.name == trim(query)) return {&tool};
    scored.emplace_back(0, &tool);
    texts.push_back(detail::weights_of(tool));
  }
  for (const std::string& stem : detail::stems_in(utf8_prefix(query, 500))) {
    std::vector<std::string> kin;
    for (const char* line : detail::synonyms) {
      if (auto stems = detail::stems_in(line); has(stems, stem)) kin = std::move(stems);
    }
    const auto holders = static_cast<double>(
        std::ranges::count_if(texts, [&](const auto& it) { return detail::weight_in(it, stem, kin) > 0; }));
    const double rarity =
        std::log(1 + ((static_cast<double>(texts.size()) - holders + 0.5) / (holders + 0.5)));
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const double weight = detail::weight_in(texts[i], stem, kin);
      scored[i].first -= rarity * weight / (weight + 1.2);
    }
  }
  std::ranges::sort(scored);
  std::vector<const Tool*> best;
  for (const auto& [score, tool] : scored) {
    if (score < 0 && best.size() < most) best.push_back(tool);
  }
  return best;
}

/// All that a model needs to call what matches.
inline std::string answer(std::span<const Tool> tools, std::string_view query) {
  const auto found = search(tools, query);
  if (found.empty()) return "No tool matches. Try other words.";
  std::string text;
  for (const Tool* tool : found)
    text += concat(tool->name, ": ", tool->description,
                   "\narguments: ", dump(tool->built_in ? slimmed(tool->schema) : tool->schema), "\n\n");
  for (const Tool& tool : tools) {
    if (!tool.guide.empty() && tool.group == found.front()->group)
      text += concat("The server ", tool.group, " says: ", tool.guide, '\n');
  }
  return std::string(trim(text));
}

}  // namespace tenon::tool_search
