// The tool `web_search`, and the verb `web search`.
#include "contributions.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::search {
namespace {

Result<Hits> search_web(const Query& query, Call& call) {
  const Json& settings = call.instance().setting("search");
  const auto wanted =
      text_of(settings, "engine", member(settings, "searxng").contains("url") ? "searxng" : "brave");
  TENON_TRY(engines, call.use(host::contributions, {std::string(engine_kind)}));
  std::vector<std::string_view> names;
  for (const Json& engine : engines) {
    if (names.emplace_back(text_of(engine, "name")) != wanted) continue;
    TENON_TRY(hits, call.call<Hits>(engine_kind, wanted, query,
                                    {.module = std::string(text_of(engine, "module"))}));
    std::erase_if(hits.results, [](const Hit& hit) {
      return !hit.url.starts_with("http://") && !hit.url.starts_with("https://");
    });
    hits.results.resize(std::min<std::size_t>(hits.results.size(), query.count));
    for (Hit& hit : hits.results) hit.snippet.resize(utf8_prefix(hit.snippet, 1000).size());
    return std::move(hits);
  }
  return fail(Code::validation, concat("no search engine is named '", wanted, "'"),
              concat("Set search.engine to one of: ", join(names, ", "), '.'));
}

std::string hits_text(const Hits& hits) {
  std::string text;
  for (const Hit& hit : hits.results)
    text += concat(text.empty() ? "" : "\n", hit.title, '\n', hit.url, '\n', hit.snippet, '\n');
  return text.empty() ? "Nothing was found.\n" : printable(text);
}

}  // namespace

void add_tool(Module& module) {
  module.action("web search", "Search the web for titles, addresses and snippets", search_web)
      .audience(Audience::all)
      .read_only()
      .untrusted()
      .render(hits_text);
}

}  // namespace tenon::search
