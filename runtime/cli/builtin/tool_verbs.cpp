#include "cli/builtin/contributions.hpp"
#include "cli/help.hpp"

namespace tenon::runtime {
namespace {

struct ToolListInput {
  Lane lane = Lane::both;
  bool coaching = false;
  static constexpr auto fields =
      tenon::fields(field("lane", &ToolListInput::lane, "Only the tools of this lane").defaulted(),
                    field("coaching", &ToolListInput::coaching, "Leave out the customer-facing tools"));
};

struct ToolCallInput {
  std::string name;
  Json input = Json(Json::value_t::object);
  static constexpr auto fields = tenon::fields(
      field("name", &ToolCallInput::name, "The tool").positional().format("tool-name"),
      field("input", &ToolCallInput::input, "Its input: JSON, @FILE, or - for stdin").defaulted());
};

Result<std::vector<Json>> list_tools(const ToolListInput& input, Call& call) {
  const Narrowing reader{.lane = input.lane, .customer_facing = !input.coaching};
  TENON_TRY(tools, call.use(host::contributions, {"tool"}, {.caller = reader}));
  for (Json& tool : tools) {
    for (const char* inner : {"kind", "handler"}) tool.erase(inner);
    const Json presets{{"description", ""},      {"inputSchema", {{"type", "object"}}},
                       {"audience", "internal"}, {"lane", "both"},
                       {"readOnly", false},      {"idempotent", false},
                       {"needsApproval", false}};
    for (const auto& [key, value] : presets.items()) tool.emplace(key, value);
  }
  warn_of_broken_modules(kernel_of(call));
  return std::move(tools);
}

std::string tool_table(const std::vector<Json>& tools) {
  std::vector<Row> rows;
  rows.reserve(tools.size());
  for (const Json& tool : tools) {
    rows.push_back({std::string(text_of(tool, "name")), printable(headline(text_of(tool, "description")))});
  }
  return align_rows(rows);
}

Result<Reply> call_tool(ToolCallInput input, Call& call) {
  Request request{
      .kind = "tool", .name = input.name, .input = std::move(input.input), .wants_text = call.wants_text()};
  request.on_event = [&](const Json& event, std::string_view bytes) { call.emit(event, bytes); };
  request.read = [&](std::span<char> buffer) { return call.read(buffer); };
  request.close = [&] { call.close_input(); };
  return call.call(std::move(request));
}

}  // namespace

void add_tool_verbs(tenon::Module& module) {
  module.verb("tool list", "List the tools that a model can call", list_tools).read_only().render(tool_table);
  module.verb("tool call", "Call a tool", call_tool).set(interruptible_mark, true);
}

}  // namespace tenon::runtime
