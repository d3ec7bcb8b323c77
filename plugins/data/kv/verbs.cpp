#include "contributions.hpp"
#include "tenon/support/spaces.hpp"

namespace tenon::kv {
namespace {

struct DeleteInput : KeyInSpace {
  std::optional<std::string> if_revision;
  static constexpr auto fields =
      std::tuple_cat(KeyInSpace::fields,
                     tenon::fields(field("ifRevision", &DeleteInput::if_revision, "Only this revision")));
};

struct SetInput : KeyInSpace {
  std::string value;
  bool parse = false;
  std::optional<double> ttl_seconds;
  std::optional<std::string> if_revision;
  static constexpr auto fields = std::tuple_cat(
      KeyInSpace::fields,
      tenon::fields(
          field("value", &SetInput::value).positional(),
          field("parse", &SetInput::parse, "The value is JSON, and not a string"),
          field("ttlSeconds", &SetInput::ttl_seconds, "It expires after this long").range(0.001, 1e10),
          field("ifRevision", &SetInput::if_revision, "Only over this revision, or \"absent\"")));
};

Result<Entry> get_typed(const KeyInSpace& input, Call& call) {
  TENON_TRY(found, get_entry({Place{input.space}, input.key}, call));
  if (found) return std::move(*found);
  return fail(Code::not_found, concat("the key '", input.key, "' has no value"),
              "`tenon kv list` shows the keys.");
}

Result<Entry> set_typed(const SetInput& input, Call& call) {
  TENON_TRY(value, input.parse ? parse_json(input.value, "the value") : Json(input.value));
  return set_entry({Place{input.space}, input.key, std::move(value), input.ttl_seconds, input.if_revision},
                   call);
}

Result<> delete_typed(const DeleteInput& input, Call& call) {
  TENON_CHECK(remove_entry({Place{input.space}, input.key, input.if_revision}, call));
  return {};
}

Result<std::vector<std::string>> list_typed(const PageInSpace& input, Call& call) {
  return list_keys({Place{input.space}, input.prefix, input.after, input.limit}, call);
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
