#include "batch_file.hpp"

namespace tenon::runs {
namespace {

/// Each with its place, for messages.
using Items = std::vector<std::pair<std::string, Json>>;

Result<Items> items_in(std::string_view text, std::string_view origin) {
  Items items;
  auto whole = parse_json(text, origin, {.comments = true});
  if (whole && member(*whole, "tasks").is_array()) whole = Json((*whole)["tasks"]);
  if (whole && whole->is_object()) whole = Json::array({*whole});
  if (whole && whole->is_array()) {
    for (Json& item : *whole)
      items.emplace_back(concat(origin, ": task ", items.size() + 1), std::move(item));
    return items;
  }
  // A task may start with a word in brackets, but not like this.
  if (const auto start = trim(text);
      start.starts_with('[') && trim(start.substr(1)).find_first_of("{\"") == 0)
    return fail(whole.error());
  std::size_t number = 0;
  for (const auto written : split(text, '\n')) {
    const auto place = concat(origin, ':', ++number);
    const auto line = trim(written);
    if (line.empty() || line.starts_with('#')) continue;
    auto value = parse_json(line, origin);
    if (line.starts_with('{') && !value)
      return fail(Code::validation, concat(place, ": this line is not valid JSON"),
                  "Write each object on one line.");
    items.emplace_back(place,
                       value && (value->is_object() || value->is_string()) ? std::move(*value) : Json(line));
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
