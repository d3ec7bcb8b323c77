#include "contributions.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/spaces.hpp"

namespace tenon::vectors {
namespace {

struct CollectionInput : InSpace {
  std::string collection;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("collection", &CollectionInput::collection).positional()), InSpace::fields);

  Name name() const { return {collection, space}; }
};

struct SearchInput : CollectionInput {
  std::string vector;
  std::uint32_t limit = Search().limit;
  std::string filter = "{}";
  static constexpr auto fields = std::tuple_cat(
      CollectionInput::fields,
      tenon::fields(
          field("vector", &SearchInput::vector, "As JSON: [0.1, 0.7]").positional(),
          field("limit", &SearchInput::limit).range(1, 1000).defaulted(),
          field("filter", &SearchInput::filter, R"(As JSON: {"year": {"gte": 2020}})").defaulted()));
};

struct DeleteInput : CollectionInput {
  std::vector<std::string> ids;
  static constexpr auto fields = std::tuple_cat(
      CollectionInput::fields, tenon::fields(field("ids", &DeleteInput::ids).positional().not_empty()));
};

struct Counted {
  std::uint64_t count = 0;
  static constexpr auto fields = tenon::fields(field("count", &Counted::count));
};

/// Commits in batches, so that its input may have any size.
class Loader {
 public:
  Loader(Name name, Call& call) : name_(std::move(name)), call_(call) {}

  Result<> load() {
    std::string pending;
    std::vector<char> buffer(std::size_t{64} << 10);
    while (true) {
      TENON_TRY(count, call_.read(buffer));
      if (count == 0) return take(pending).and_then([&] { return flush(); });
      const auto pieces = split({buffer.data(), count}, '\n');
      for (const auto end : std::span(pieces).first(pieces.size() - 1))
        TENON_CHECK(take(std::exchange(pending, {}).append(end)));
      if (pending += pieces.back(); pending.size() > max_json_bytes) return take(pending);
    }
  }

  std::uint64_t added = 0;

 private:
  Result<> take(std::string_view line) {
    if (++line_number_ == 1 && line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    if (trim(line).empty()) return {};
    auto item = parse_json(line, "the item").and_then(decode<Item>);
    if (!item) {
      return fail(Code::validation, concat("line ", line_number_, ": ", item.error().message),
                  R"(Write one {"id", "vector", "metadata"} a line.)");
    }
    items_.push_back(std::move(*item));
    batch_bytes_ += line.size();
    return items_.size() < 1000 && batch_bytes_ < (std::size_t{8} << 20) ? Result<>() : flush();
  }

  Result<> flush() {
    const auto count = items_.size();
    if (count > 0) TENON_CHECK(upsert_items({{name_}, std::exchange(items_, {})}, call_));
    added += count;
    batch_bytes_ = 0;
    return {};
  }

  Name name_;
  std::vector<Item> items_;
  Call& call_;
  std::size_t batch_bytes_ = 0;
  std::uint64_t line_number_ = 0;
};

Error no_such_collection(const CollectionInput& input) {
  return {Code::not_found, concat("no collection is named '", input.collection, "'"),
          "`tenon vectors list` shows them."};
}

Result<Counted> add_typed(const CollectionInput& input, Call& call) {
  Loader loader(input.name(), call);
  auto loaded = loader.load();
  if (!loaded && loader.added > 0) loaded.error().hint += concat(" The first ", loader.added, " are stored.");
  TENON_CHECK(loaded);
  return Counted{loader.added};
}

Result<std::vector<Match>> search_typed(const SearchInput& input, Call& call) {
  TENON_TRY(vector, parse_json(input.vector, "the vector").and_then(decode<std::vector<float>>));
  TENON_TRY(filter, parse_json(input.filter, "the filter").and_then(decode<Filter>));
  TENON_TRY(matches,
            search_collection({input.name(), std::move(vector), input.limit, std::move(filter)}, call));
  if (!matches.empty()) return std::move(matches);
  TENON_TRY(known, list_collections({input.space}, call));
  if (std::ranges::count(known, input.collection, &Summary::collection) > 0) return {};
  return fail(no_such_collection(input));
}

Result<Counted> delete_typed(const DeleteInput& input, Call& call) {
  TENON_TRY(count, remove_items({{input.name()}, input.ids}, call));
  return Counted{count};
}

Result<> drop_typed(const CollectionInput& input, Call& call) {
  TENON_TRY(dropped, drop_collection({input.name()}, call));
  if (dropped) return {};
  return fail(no_such_collection(input));
}

}  // namespace

void add_verbs(Module& module) {
  module
      .verb("vectors add", R"(Store the standard input's lines, each {"id", "vector", "metadata"})",
            add_typed)
      .render([](const Counted& it) { return concat("Stored ", it.count, ".\n"); });
  module.verb("vectors search", "Find the nearest vectors", search_typed).read_only();
  module.verb("vectors delete", "Delete vectors by their ids", delete_typed)
      .idempotent()
      .render([](const Counted& it) { return concat("Deleted ", it.count, ".\n"); });
  module.verb("vectors drop", "Delete a whole collection", drop_typed);
  module
      .verb("vectors list", "List the collections",
            [](const InSpace& input, Call& call) { return list_collections({input.space}, call); })
      .read_only();
}

}  // namespace tenon::vectors
