// A SearXNG instance.
#include "contributions.hpp"

namespace tenon::search {
namespace {

Result<Hits> search_searxng(const Query& query, Call& call) {
  const auto base = trim(text_of(call.instance().setting("search.searxng"), "url"), "/");
  if (base.empty()) return fail(Code::unavailable, "SearXNG has no address", "Set search.searxng.url.");
  url::Query words{{"q", query.query}, {"format", "json"}, {"pageno", concat(query.page)}};
  if (query.recency) words["time_range"] = name_of(*query.recency);
  if (query.language) words["language"] = *query.language;
  TENON_TRY(
      answer,
      ask_engine(call, "SearXNG",
                 {.url = concat(base, base.ends_with("/search") ? "?" : "/search?", url::query_text(words))},
                 "Add json to search.formats in the instance's settings.yml."));
  Hits hits;
  for (const Json& it : member(answer, "results")) {
    Hit& hit =
        hits.results.emplace_back(Hit{std::string(text_of(it, "title")), std::string(text_of(it, "url")),
                                      std::string(text_of(it, "content"))});
    if (const auto date = text_of(it, "publishedDate"); !date.empty()) hit.published = date;
  }
  // No results then do not mean that there are none.
  if (const Json& failed = member(answer, "unresponsive_engines"); hits.results.empty() && !failed.empty())
    return fail(Code::unavailable, concat("SearXNG's engines did not answer: ", dump(failed).substr(0, 300)),
                "Try again later.");
  return hits;
}

}  // namespace

void add_searxng(Module& module) {
  module.contribute(std::string(engine_kind), "searxng", search_searxng);
}

}  // namespace tenon::search
