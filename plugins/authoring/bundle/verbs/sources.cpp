// `bundle source`, `bundle search` and `bundle publish`.
#include <ranges>

#include "common/names.hpp"
#include "common/skill_files.hpp"
#include "sources/marketplace.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct AddInput {
  std::vector<std::string> words;
  std::optional<std::string> name;
  static constexpr auto fields =
      tenon::fields(field("location", &AddInput::words,
                          "A marketplace.json's URL or path, or a folder or git repository with one")
                        .positional()
                        .not_empty(),
                    field("name", &AddInput::name, "What to call it; by default what it calls itself"));
};

struct NameInput {
  std::string name;
  static constexpr auto fields = tenon::fields(field("name", &NameInput::name, "The source").positional());
};

struct SearchInput {
  std::vector<std::string> words;
  static constexpr auto fields =
      tenon::fields(field("words", &SearchInput::words, "Each must be in its name or description")
                        .positional()
                        .defaulted());
};

struct Hit {
  std::string name;
  std::string source;
  std::string version;
  std::string description;
  static constexpr auto fields =
      tenon::fields(field("name", &Hit::name), field("source", &Hit::source), field("version", &Hit::version),
                    field("description", &Hit::description));
};

struct PublishInput {
  std::string file;
  std::string folder;
  static constexpr auto fields = tenon::fields(
      field("file", &PublishInput::file, "The bundle").positional().path(),
      field("to", &PublishInput::folder, "The source's folder, which need not exist").positional().path());
};

Result<Source> add_source(const AddInput& input, Call& call) {
  if (input.words.size() > 2)
    return fail_at("/location", "a source has one location", "Write [NAME] LOCATION.");
  std::string typed = input.words.back();
  std::error_code absent;
  if (!is_url(typed) && std::ranges::count(typed, '/') == 1 && !typed.starts_with('.') &&
      !typed.starts_with('/') &&
      !fs::exists(call.instance().start_folder() / split(typed, '/').front(), absent))
    typed = "https://github.com/" + typed;
  Source source{"", is_url(typed) ? typed : recorded_source(typed, call.instance().start_folder())};
  TENON_TRY(listed, read_marketplace(call, source));
  source.name =
      input.name.value_or(input.words.size() == 2 ? input.words.front() : skills::as_slug(listed.name));
  if (source.name.empty() || source.name.find_first_of("@/: ") != std::string::npos ||
      one_line(source.name) != source.name)
    return fail_at("/name", concat("'", one_line(source.name), "' is no name for a source"),
                   "Give it one word with --name.");
  const auto turn = take_turn(call);
  TENON_CHECK(turn);
  TENON_TRY(known, Sources::read(call.instance()));
  const auto namesake = std::ranges::find(known.sources, source.name, &Source::name);
  if (namesake != known.sources.end() && namesake->location != source.location)
    return fail(Code::conflict, concat("there already is a source named '", source.name, "'"),
                "Give this one another with --name.");
  if (namesake == known.sources.end()) known.sources.push_back(source);
  TENON_CHECK(known.write(call.instance()));
  return Source{source.name, recorded_source(source.location, "/")};
}

Result<std::vector<Source>> list_sources(const Nothing& /*input*/, Call& call) {
  TENON_TRY(known, Sources::read(call.instance()));
  for (Source& it : known.sources) it.location = recorded_source(it.location, "/");
  return std::move(known.sources);
}

Result<> remove_source(const NameInput& input, Call& call) {
  const auto turn = take_turn(call);
  TENON_CHECK(turn);
  TENON_TRY(known, Sources::read(call.instance()));
  if (std::erase_if(known.sources, [&](const Source& it) { return it.name == input.name; }) > 0)
    return known.write(call.instance());
  return fail(Code::not_found, concat("no source is named '", input.name, "'"),
              did_you_mean(input.name, known.sources | std::views::transform(&Source::name),
                           "`tenon bundle source list` shows them."));
}

Result<std::vector<Hit>> search(const SearchInput& input, Call& call) {
  TENON_TRY(known, Sources::read(call.instance()));
  if (known.sources.empty())
    return fail(Code::not_found, "there is no source to search", "Add one with `tenon bundle source add`.");
  const std::string query = lower_case(join(input.words, " "));
  const auto holds_all = [&](const std::string& text) {
    return std::ranges::all_of(
        split(query, ' '), [text = lower_case(text)](std::string_view word) { return contains(text, word); });
  };
  std::vector<Hit> hits;
  for (const Source& source : known.sources) {
    const auto listed = read_marketplace(call, source);
    if (!listed) call.log_warning("the source '", source.name, "' is left out: ", listed.error().message);
    if (!listed) call.set_status(1);
    for (const Offer& it : listed.value_or(Marketplace()).offers) {
      if (holds_all(concat(it.name, ' ', it.description)))
        hits.push_back({it.name, it.source, it.version, it.description});
    }
  }
  std::ranges::sort(hits, {},
                    [&](const Hit& it) { return std::tuple(!holds_all(it.name), it.name, it.source); });
  return hits;
}

std::string hits_text(const std::vector<Hit>& hits) {
  std::string text = hits.empty() ? "Nothing matches.\n" : "";
  for (const Hit& it : hits) {
    text += one_line(concat(it.name, '@', it.source, ' ', it.version)) + '\n';
    if (!it.description.empty()) text += concat("  ", one_line(utf8_prefix(it.description, 200)), '\n');
  }
  return text;
}

/// A version that is listed stays as it is, since lock files name it.
Result<Hit> publish(const PublishInput& input, Call& call) {
  TENON_TRY(reader, Reader::open(call, input.file));
  TENON_CHECK(reader->read_files([](const Build&, const File&, std::string_view) { return Result<>(); }));
  const Index& index = reader->index();
  const fs::path folder = (fs::path(input.folder) / "").lexically_normal().parent_path();
  const fs::path list = folder / own_marketplace_file;
  auto text = read_text(list);
  if (!text && text.error().code == Code::not_found)
    text = dump({{"name", folder.filename().native()}, {"plugins", Json::array()}});
  TENON_TRY(document, text.and_then([&](const std::string& it) { return parse_json(it, list.native()); }));
  if (!member(document, "plugins").is_array())
    return fail(Code::validation, concat(list.native(), " has no list of plugins"), "Correct that file.");
  const std::string path = concat("./bundles/", index.name, '-', index.version, ".tenon");
  const std::string description(text_of(reader->manifest(index.modules.front()).document, "description"));
  Json entry{{"name", index.name},
             {"version", index.version},
             {"description", description},
             {"source", path},
             {"sha256", reader->sha256()}};
  for (const Build& it : index.modules) entry["modules"].push_back(concat(it.name, '@', it.version));
  const auto is_namesake = [&](const Json& it) {
    return text_of(it, "name") == index.name && text_of(it, "version") == index.version;
  };
  const auto listed = std::ranges::find_if(document["plugins"], is_namesake);
  if (listed != document["plugins"].end() && text_of(*listed, "sha256") != reader->sha256())
    return fail(Code::conflict, concat("the source has another ", index.name, ' ', index.version),
                "Raise its version, and pack it again.");
  if (listed == document["plugins"].end()) document["plugins"].push_back(std::move(entry));
  TENON_TRY(bytes, read_file(input.file, 2 * size_limit(call.instance())));
  TENON_CHECK(replace_file(folder / path, bytes));
  TENON_CHECK(replace_file(list, dump(document, 2) + '\n'));
  return Hit{index.name, std::string(text_of(document, "name")), index.version, description};
}

}  // namespace

void add_sources(Module& module) {
  module.verb("bundle source add", "Add a marketplace to install from", add_source)
      .idempotent()
      .render([](const Source& it) {
        return concat("Added the source '", it.name, "'. Install from it with `tenon bundle install NAME@",
                      it.name, "`.\n");
      });
  module.verb("bundle source list", "List the sources", list_sources).read_only();
  module.verb("bundle source remove", "Remove a source. What came from it stays", remove_source);
  module.verb("bundle search", "Search the sources", search).read_only().untrusted().render(hits_text);
  module.verb("bundle publish", "Add a bundle to a source's folder", publish)
      .idempotent()
      .render([](const Hit& it) {
        return one_line(concat("The source '", it.source, "' now lists ", it.name, ' ', it.version, '.')) +
               '\n';
      });
}

}  // namespace tenon::bundle
