// Settings files, which Tenon changes without disturbing the rest.
#include "common/json_editing.hpp"
#include "config/client_file.hpp"
#include "fuzz.hpp"

namespace {

using namespace tenon;

Result<Json> read_settings(const std::string& text) {
  return parse_json(text, "", {.comments = true});
}

void edit_own(const std::string& text) {
  const Json before = read_settings(text).value_or(Json());
  if (!before.is_object() || text.starts_with(byte_order_mark)) return;
  for (const auto& [name, value] : before.items()) {
    std::string edited = text;
    json_editing::erase_member(edited, json_editing::next_token(edited, 0), name);
    Json expected = before;
    expected.erase(name);
    expect(read_settings(edited) == expected, "one member goes, and the others stay");
  }
  Json list = member(before, "allow");
  if (!list.is_null() && (!list.is_array() || !std::ranges::all_of(list, &Json::is_string))) return;
  std::string edited = text;
  json_editing::insert_item(edited, {"allow"}, "new");
  Json expected = before;
  expected["allow"] = list = list.is_null() ? Json::array() : list;
  expected["allow"].insert(expected["allow"].begin(), "new");
  expect(read_settings(edited) == expected, "one item comes");
  json_editing::erase_item(edited, {"allow"}, "new");
  expected["allow"] = list;
  expect(read_settings(edited) == expected, "and goes again");
}

}  // namespace

void fuzz(std::string_view input) {
  edit_own(std::string(input));
  const Json entry{{"command", "tenon"}, {"args", {"mcp", "serve"}}};
  for (const std::string file : {"client.json", "client.toml"}) {
    const auto once = mcp::with_tenon(std::string(input), file, "servers", entry);
    expect(!once || mcp::with_tenon(*once, file, "servers", entry), "what was written can be written again");
  }
}
