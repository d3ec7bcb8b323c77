#include "acp/updates.hpp"

#include "tenon/support/number.hpp"

namespace tenon::acp {
namespace {

namespace fs = std::filesystem;

std::string_view kind_of(std::string_view tool) {
  for (const char* line : {"read read_file list_dir skill", "edit write_file edit_file apply_patch",
                           "delete delete_file", "move move_file", "search grep glob search_tools",
                           "execute shell run_checks run_code", "fetch fetch_url web_search", "think todo"}) {
    if (const auto words = split(line, ' '); has(std::span(words).subspan(1), tool)) return words.front();
  }
  return "other";
}

Json text_content(std::string_view text) {
  return {{"type", "text"}, {"text", text}};
}

/// Git quotes a name with odd letters.
std::string path_in(std::string_view heading) {
  const auto written = split(heading.substr(4), '\t').front();
  const auto unquoted = written.starts_with('"') ? parse_json(written).value_or(Json()) : Json();
  const std::string path = unquoted.is_string() ? unquoted.get<std::string>() : std::string(written);
  return path.substr(path.starts_with("a/") || path.starts_with("b/") ? 2 : 0);
}

/// From `@@ -LINE,COUNT`. A hunk of no old lines comes after its LINE.
std::size_t first_line_of(std::string_view heading) {
  const auto range = split(split(heading.substr(heading.find('-') + 1), ' ').front(), ',');
  return parse_number<std::size_t>(range.front()).value_or(1) + (range.size() > 1 && range[1] == "0" ? 1 : 0);
}

/// For a past call, whose file may have changed since.
Json diffs_in_input(std::string_view tool, const Json& input, const fs::path& root) {
  if (tool == "apply_patch") return diffs_in(text_of(input, "patch"), root);
  Json diffs = Json::array();
  const auto add = [&](const Json& before, const Json& after) {
    diffs.push_back({{"type", "diff"},
                     {"path", (root / text_of(input, "path")).lexically_normal().native()},
                     {"oldText", before},
                     {"newText", after}});
  };
  if (tool == "write_file") add(Json(), text_of(input, "content"));
  for (const Json& edit : member(input, "edits")) {
    if (tool == "edit_file") add(text_of(edit, "old"), text_of(edit, "new"));
  }
  return diffs;
}

Json plan_of(const Json& items) {
  Json entries = Json::array();
  for (const Json& it : items) {
    const auto status = text_of(it, "status", "pending");
    if (has(std::array{"pending", "in_progress", "completed"}, status))
      entries.push_back({{"content", text_of(it, "text")}, {"priority", "medium"}, {"status", status}});
  }
  return {{"sessionUpdate", "plan"}, {"entries", std::move(entries)}};
}

}  // namespace

Json diffs_in(std::string_view diff, const fs::path& root) {
  Json diffs = Json::array();
  // A preview that was cut ends with a note. Half a hunk would show another change.
  if (trim(diff, "\n").substr(trim(diff, "\n").rfind('\n') + 1).starts_with('[')) return diffs;
  std::string before;
  std::string after;
  const auto lines = split(diff, '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto line = lines[i];
    if (line.starts_with("--- ") && i + 2 < lines.size() && lines[i + 1].starts_with("+++ ") &&
        lines[i + 2].starts_with("@@")) {
      before = path_in(line);
      after = path_in(lines[++i]);
    } else if (line.starts_with("@@") && !after.empty()) {
      const fs::path path = root / (after == "/dev/null" ? before : after);
      diffs.push_back({{"type", "diff"},
                       {"path", path.native()},
                       {"oldText", before == "/dev/null" ? Json() : Json("")},
                       {"newText", ""},
                       {"_meta", {{"line", first_line_of(line)}}}});
    } else if (!diffs.empty() && !line.empty()) {
      const bool is_ended = i + 1 == lines.size() || !lines[i + 1].starts_with('\\');
      for (const auto& [key, marks] : {std::pair("oldText", " -"), std::pair("newText", " +")}) {
        if (Json& text = diffs.back()[key]; text.is_string() && contains(marks, line.substr(0, 1)))
          text.get_ref<std::string&>() += concat(line.substr(1), is_ended ? "\n" : "");
      }
    }
  }
  return diffs;
}

Json tool_call(std::string id, std::string_view name, const Json& input, const fs::path& root) {
  Json call{{"toolCallId", std::move(id)},
            {"title", split(runs::call_words(name, input), '\n').front()},
            {"kind", kind_of(name)},
            {"rawInput", input}};
  for (const char* key : {"path", "from", "to"}) {
    if (text_of(input, key).empty()) continue;
    Json& place = call["locations"].emplace_back(
        Json{{"path", (root / text_of(input, key)).lexically_normal().native()}});
    if (name == "read_file" && member(input, "offset").is_number_unsigned()) place["line"] = input["offset"];
  }
  return call;
}

Updates::Updates(Send send, fs::path root, Preview preview)
    : send_(std::move(send)),
      root_(std::move(root)),
      preview_(std::move(preview)),
      narration_(
          [this](std::string_view diff) {
            say(diff.empty() ? "" : concat("\n\n````diff\n", diff, "````\n"));
          },
          [this](std::string_view remark) { say(concat("\n\n", remark)); }, {.brief = true}) {}

void Updates::say(std::string_view text, const char* sort) const {
  if (!text.empty()) send_({{"sessionUpdate", sort}, {"content", text_content(text)}});
}

void Updates::take_message(const Json& event) {
  const auto message = member_as<model::Message>(event, "message");
  const auto source = text_of(event, "source");
  if (preview_ || message.parts.empty()) return;
  if (source == "user" || source == "steering") say(message.parts.back().text, "user_message_chunk");
  if (source == "model") say(message.text());
}

void Updates::start_call(const Json& event) {
  const auto name = text_of(event, "name");
  const Json& input = member(event, "input");
  if (name == "todo" && input.contains("items")) send_(plan_of(input["items"]));
  Json call = tool_call(call_id_in(event), name, input, root_);
  const std::string diff = preview_ && !is_true(event, "readOnly") ? preview_(name, input) : "";
  const auto [known, is_new] = diffs_.insert_or_assign(
      call_id_in(event), diff.empty() ? diffs_in_input(name, input, root_) : diffs_in(diff, root_));
  call.update({{"sessionUpdate", is_new ? "tool_call" : "tool_call_update"},
               {"status", "in_progress"},
               {"content", known->second}});
  send_(std::move(call));
}

void Updates::finish_call(const Json& event) {
  // One that is refused at once has not started.
  if (!diffs_.contains(call_id_in(event))) start_call(event);
  const Json& result = member(event, "parts").empty() ? event : event["parts"][0];
  Json content = std::exchange(diffs_[call_id_in(event)], Json());
  if (content.empty() || is_true(result, "error"))
    content = Json::array(
        {{{"type", "content"},
          {"content", text_content(concat("````\n", trim(text_of(result, "text"), "\n"), "\n````"))}}});
  send_({{"sessionUpdate", "tool_call_update"},
         {"toolCallId", call_id_in(event)},
         {"status", is_true(result, "error") ? "failed" : "completed"},
         {"content", std::move(content)}});
}

void Updates::end_open_calls() {
  for (const auto& [id, diffs] : std::exchange(diffs_, {})) {
    if (!diffs.is_null())
      send_({{"sessionUpdate", "tool_call_update"}, {"toolCallId", id}, {"status", "failed"}});
  }
}

void Updates::take(const Json& event) {
  const auto type = text_of(event, "type");
  if (type == "runFinished" && text_of(event, "status") != "parked") end_open_calls();
  if (type == "textDelta") return say(text_of(event, "text"));
  if (type == "reasoningDelta") return say(text_of(event, "text"), "agent_thought_chunk");
  if (type == "message") return take_message(event);
  if (type == "callStarted") return start_call(event);
  if (type == "callFinished") return finish_call(event);
  // The editor shows a question, and an error, by itself.
  if (type == "runFinished" && has(std::array{"parked", "failed", "cancelled"}, text_of(event, "status")))
    return;
  if (type != "progress" && type != "approvalAnswered") narration_.take(event);
}

}  // namespace tenon::acp
