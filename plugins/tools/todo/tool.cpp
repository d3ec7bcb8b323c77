// The tool and verb `todo`.
#include "tool.hpp"

#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/kv.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon::todo {
namespace {

constexpr std::size_t most_items = 100;
constexpr std::size_t longest_item = 1000;

enum class Status : std::uint8_t { pending, in_progress, completed, cancelled };
constexpr auto names_of(Status /*any*/) {
  return std::array{"pending", "in_progress", "completed", "cancelled"};
}

struct Item {
  std::string text;
  Status status = Status::pending;
  static constexpr auto fields =
      tenon::fields(field("text", &Item::text).not_empty(), field("status", &Item::status).defaulted());
};

struct Update {
  std::optional<std::vector<Item>> items;
  static constexpr auto fields = tenon::fields(field(
      "items", &Update::items, "The whole list, in place of the old one. Leave it out to read the list"));
};

struct Viewing {
  std::optional<std::string> run;
  static constexpr auto fields = tenon::fields(field("run", &Viewing::run, "A run's whole id").positional());
};

struct List {
  std::vector<Item> items;
  static constexpr auto fields = tenon::fields(field("items", &List::items));
};

/// Outside a run, as over MCP, each caller has one list a project.
kv::Lookup place_of(const Call& call, const std::optional<std::string>& named = {}) {
  const CallInfo info = call.info();
  const std::string run = named.value_or(std::string(text_of(member(info.context, "run"), "id")));
  if (!run.empty()) return {{}, "run " + run};
  return {{},
          concat("project ", fnv1a(call.instance().root().native()), ' ',
                 text_of(info.caller.identity.value_or(Json()), "id"))};
}

Result<List> read_list(const Call& call, const kv::Lookup& place) {
  TENON_TRY(entry, call.use(kv::get, place));
  return entry ? decode<List>(std::move(entry->value)) : List{};
}

Result<List> update_list(const Update& update, Call& call) {
  const auto place = place_of(call);
  if (!update.items) return read_list(call, place);
  List list{*update.items};
  if (list.items.size() > most_items ||
      std::ranges::any_of(list.items, [](const Item& it) { return it.text.size() > longest_item; }))
    return fail(Code::validation, "a list has up to 100 items of up to 1,000 bytes",
                "Keep to the steps, and leave out their details.");
  TENON_CHECK(call.use(kv::set, {{}, place.key, encode(list)}));
  return list;
}

std::string list_text(const List& list) {
  std::string text = list.items.empty() ? "The list is empty.\n" : "";
  for (const Item& item : list.items)
    text += concat('[', " >x-"[static_cast<int>(item.status)], "] ", printable(item.text), '\n');
  return text;
}

}  // namespace

void add_tool(Module& module) {
  module.tool("todo", "Write or read your list of steps for this task", update_list)
      .idempotent()
      .set(agent::keeps_to_run_mark, true)
      .render(list_text)
      .prompt(
          "For a task of several steps, list them first, and send the list again as each one begins and "
          "ends.");
  module
      .verb("todo show", "Show a run's list of steps",
            [](const Viewing& wanted, Call& call) { return read_list(call, place_of(call, wanted.run)); })
      .read_only()
      .render(list_text);
}

}  // namespace tenon::todo
