#include "contributions.hpp"

namespace tenon::kv {
namespace {

struct InSpace {
  std::string space;
  static constexpr auto fields = tenon::fields(
      field("space", &InSpace::space, "A module's name, for its keys instead of the staff's").defaulted());

  Place place() const { return {space}; }
};

struct KeyInput : InSpace {
  std::string key;
  static constexpr auto fields =
      std::tuple_cat(tenon::fields(field("key", &KeyInput::key).positional()), InSpace::fields);
};

struct DeleteInput : KeyInput {
  std::optional<std::string> if_revision;
  static constexpr auto fields = std::tuple_cat(
      KeyInput::fields, tenon::fields(field("ifRevision", &DeleteInput::if_revision, "Only this revision")));
};

struct SetInput : KeyInput {
  std::string value;
  bool parse = false;
  std::optional<double> ttl_seconds;
  std::optional<std::string> if_revision;
  static constexpr auto fields = std::tuple_cat(
      KeyInput::fields,
      tenon::fields(
          field("value", &SetInput::value).positional(),
          field("parse", &SetInput::parse, "The value is JSON, and not a string"),
          field("ttlSeconds", &SetInput::ttl_seconds, "It expires after this long").range(0.001, 1e10),
          field("ifRevision", &SetInput::if_revision, "Only over this revision, or \"absent\"")));
};

struct ListInput : InSpace {
  std::string prefix;
  std::string after;
  std::uint32_t limit = Range().limit;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("prefix", &ListInput::prefix).positional().defaulted(),
                    field("after", &ListInput::after, "The last key of the page before").defaulted(),
                    field("limit", &ListInput::limit).range(1, 1000).defaulted()),
      InSpace::fields);
};

Result<Entry> get_typed(const KeyInput& input, Call& call) {
  TENON_TRY(found, get_entry({input.place(), input.key}, call));
  if (found) return std::move(*found);
  return fail(Code::not_found, concat("the key '", input.key, "' has no value"),
              "`tenon kv list` shows the keys.");
}

Result<Entry> set_typed(const SetInput& input, Call& call) {
  TENON_TRY(value, input.parse ? parse_json(input.value, "the value") : Json(input.value));
  return set_entry({input.place(), input.key, std::move(value), input.ttl_seconds, input.if_revision}, call);
}

Result<> delete_typed(const DeleteInput& input, Call& call) {
  TENON_CHECK(remove_entry({input.place(), input.key, input.if_revision}, call));
  return {};
}

Result<std::vector<std::string>> list_typed(const ListInput& input, Call& call) {
  return list_keys({input.place(), input.prefix, input.after, input.limit}, call);
}

std::string value_text(const Entry& entry) {
  return (entry.value.is_string() ? entry.value.get<std::string>() : dump(entry.value, 2)) + '\n';
}

}  // namespace

void add_verbs(Module& module) {
  module.verb("kv get", "Show a key's value", get_typed).read_only().render(value_text);
  module.verb("kv set", "Give a key a value", set_typed).render([](const Entry& entry) {
    return concat("Set, as revision ", entry.revision, ".\n");
  });
  module.verb("kv delete", "Delete a key", delete_typed).idempotent();
  module.verb("kv list", "List keys", list_typed).read_only();
}

}  // namespace tenon::kv
