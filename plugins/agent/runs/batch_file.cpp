#include "batch_file.hpp"

#include "tenon/support/encoding.hpp"

namespace tenon::runs {
namespace {

/// Each with its place, for messages.
using Items = std::vector<std::pair<std::string, Json>>;

/// `#123 fix the crash` is a task.
bool is_remark(std::string_view line) {
  const auto after = line.find_first_not_of('#');
  return line.starts_with("//") ||
         (line.starts_with('#') && (after == std::string_view::npos || line[after] == ' '));
}

/// A task may start with a word in brackets, but not like this.
bool opens_json(std::string_view line) {
  const auto rest = trim(line.substr(1));
  if (line.starts_with('{')) return rest.empty();
  return line.starts_with('[') && (rest.empty() || is_remark(rest) || rest.find_first_of("{\"'") == 0 ||
                                   rest.starts_with("“") || rest.starts_with("‘"));
}

/// The other members of an object with "tasks" are flags for them all.
Result<Items> items_of_document(Json whole, std::string_view origin) {
  Json shared = Json::object();
  if (member(whole, "tasks").is_array()) {
    shared = std::move(whole);
    whole = std::move(shared["tasks"]);
    shared.erase("tasks");
  }
  if (whole.is_object()) whole = Json::array({std::move(whole)});
  Items items;
  for (const Json& item : whole) {
    Json merged = shared;
    merged.update(item.is_object() ? item : Json{{"task", item}});
    items.emplace_back(concat(origin, ": task ", items.size() + 1), std::move(merged));
  }
  return items;
}

/// What lies between the Markdown fence at `lines[at]` and its end, which `at` then names.
Result<std::string> fenced(std::span<const std::string_view> lines, std::size_t& at, std::string_view place) {
  const auto opening = trim(lines[at]);
  const auto fence = opening.substr(0, opening.find_first_not_of(opening.front()));
  std::string block;
  while (++at < lines.size()) {
    if (trim(lines[at]).starts_with(fence) && trim(trim(lines[at]), fence).empty()) return block;
    block += concat(trim(lines[at], "\r"), '\n');
  }
  return fail(Code::validation, concat(place, ": this code block never ends"),
              concat("End it with ", fence, '.'));
}

bool is_fence(std::string_view line) {
  return line.starts_with("~~~") ||
         (line.starts_with("```") &&
          !contains(line.substr(std::min(line.size(), line.find_first_not_of('`'))), "`"));
}

/// `text` starts at the line `first` of its file.
Result<Items> items_in(std::string_view text, std::string_view origin, std::size_t first = 1) {
  auto whole = parse_json(text, origin, {.comments = true});
  if (whole && whole->is_structured()) return items_of_document(std::move(*whole), origin);
  Items items;
  bool follows_words = false;
  const auto lines = split(text, '\n');
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto place = concat(origin, ':', first + at);
    const auto line = trim(lines[at]);
    if (printable(line) != line)
      return fail(Code::validation,
                  concat(place, ": this line holds control characters, so it is no UTF-8 text"),
                  "Save the file as UTF-8.");
    follows_words = follows_words && !is_remark(line);
    if (line.empty() || is_remark(line)) continue;
    // A code block is a part of the task before it. Where there is none, it holds tasks.
    if (is_fence(line)) {
      const std::size_t inside = first + at + 1;
      TENON_TRY(block, fenced(lines, at, place));
      if (follows_words || first > 1) {
        if (!follows_words) items.emplace_back(place, "");
        items.back().second.get_ref<std::string&>() += concat('\n', line, '\n', block, trim(lines[at]));
        continue;
      }
      TENON_TRY(held, items_in(block, origin, inside));
      std::ranges::move(held, std::back_inserter(items));
      continue;
    }
    if (items.empty() && !whole && (opens_json(line) || origin.ends_with(".json")) && !parse_json(line))
      return fail(whole.error());
    if (origin.ends_with(".yaml") || origin.ends_with(".yml") ||
        (items.empty() && (line == "---" || line == "tasks:")))
      return fail(Code::validation, concat(origin, " is YAML"), "Write JSON, or one task a line.");
    auto value = parse_json(line, origin);
    if (value ? value->is_array() : line.starts_with('{'))
      return fail(Code::validation, concat(place, ": this line is not a valid JSON object"),
                  "Write each object on one line.");
    items.emplace_back(place,
                       value && (value->is_object() || value->is_string()) ? std::move(*value) : Json(line));
    follows_words = items.back().second.is_string();
  }
  return items;
}

Result<agent::Task> task_from(Json item, const RunFlags& shared) {
  if (item.is_string()) item = {{"task", item}};
  const std::string words(trim(text_of(item, "task")));
  if (words.empty())
    return fail(Code::validation, "it has no task", R"(Write a string, or {"task": "..."}.)");
  item.erase("task");
  std::vector<std::string_view> known;
  for_each_field<RunFlags>([&](const auto& it) { known.push_back(it.rules.name); });
  for (const auto& [key, value] : item.items()) {
    if (!has(known, key))
      return fail(Code::validation, concat("'", key, "' is no flag of a run"),
                  did_you_mean(key, known, "See `tenon batch --help`."));
  }
  Json merged = encode(shared);
  merged.update(item);
  TENON_TRY(flags, decode<RunFlags>(std::move(merged)));
  return flags.task(words);
}

}  // namespace

Result<std::vector<agent::Task>> read_batch(std::string_view text, std::string_view origin,
                                            const RunFlags& shared) {
  TENON_TRY(items, items_in(text, origin));
  if (items.empty())
    return fail(Code::validation, concat(origin, " holds no task"), "Write one task a line.");
  std::vector<agent::Task> tasks;
  for (auto& [place, item] : items) {
    auto task = task_from(std::move(item), shared);
    if (!task) return fail(Code::validation, concat(place, ": ", task.error().message), task.error().hint);
    tasks.push_back(std::move(*task));
  }
  return tasks;
}

}  // namespace tenon::runs
