// The Brave Search API.
#include <charconv>

#include "contributions.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::search {
namespace {

/// Brave escapes its texts as HTML.
std::string unescaped(std::string_view html) {
  const std::map<std::string_view, char32_t> named{{"amp", '&'},  {"lt", '<'},    {"gt", '>'},
                                                   {"quot", '"'}, {"apos", '\''}, {"nbsp", ' '}};
  std::string text;
  while (!html.empty()) {
    const auto end = html.starts_with('&') ? html.substr(0, 10).find(';') : std::string_view::npos;
    const auto name = end == std::string_view::npos ? "" : html.substr(1, end - 1);
    std::uint32_t point = named.contains(name) ? named.at(name) : 0;
    const bool hexadecimal = name.starts_with("#x");
    if (name.starts_with('#'))
      std::from_chars(name.data() + (hexadecimal ? 2 : 1), name.data() + name.size(), point,
                      hexadecimal ? 16 : 10);
    if (point == 0 || point > 0x10FFFF) {
      text += html.front();
      html.remove_prefix(1);
    } else {
      append_utf8(text, point);
      html.remove_prefix(end + 1);
    }
  }
  return text;
}

/// It knows few regions, and has names of its own for some languages.
std::string language_for_brave(const std::string& tag) {
  if (has(std::array{"en-gb", "pt-pt"}, tag)) return tag;
  if (has(std::array{"zh-hant", "zh-tw", "zh-hk", "zh-mo"}, tag)) return "zh-hant";
  const std::map<std::string, std::string> own{
      {"ja", "jp"}, {"no", "nb"}, {"pt", "pt-br"}, {"zh", "zh-hans"}};
  const std::string language = tag.substr(0, tag.find('-'));
  return own.contains(language) ? own.at(language) : language;
}

Result<Hits> search_brave(const Query& query, Call& call) {
  const Json& settings = call.instance().setting("search.brave");
  const std::string variable(text_of(settings, "apiKeyEnv", "BRAVE_API_KEY"));
  const char* key = std::getenv(variable.c_str());
  if (key == nullptr || *key == '\0')
    return fail(Code::unauthorized, "Brave Search has no key", concat("Set ", variable, '.'));
  url::Query words{{"q", query.query},
                   {"count", concat(query.count)},
                   {"offset", concat(query.page - 1)},
                   {"result_filter", "web"},
                   {"text_decorations", "false"}};
  if (query.recency) words["freshness"] = concat('p', name_of(*query.recency)[0]);
  if (query.language) words["search_lang"] = language_for_brave(lower_case(*query.language));
  const auto base = trim(text_of(settings, "baseUrl", "https://api.search.brave.com"), "/");
  TENON_TRY(answer, ask_engine(call, "Brave Search",
                               {.url = concat(base, "/res/v1/web/search?", url::query_text(words)),
                                .headers = {{"X-Subscription-Token", std::string(trim(key))}}},
                               concat("Check the key in ", variable, '.')));
  Hits hits;
  for (const Json& it : member(member(answer, "web"), "results")) {
    Hit& hit = hits.results.emplace_back(Hit{unescaped(text_of(it, "title")), std::string(text_of(it, "url")),
                                             unescaped(text_of(it, "description"))});
    if (const auto date = text_of(it, "page_age"); !date.empty()) hit.published = date;
  }
  return hits;
}

}  // namespace

void add_brave(Module& module) {
  module.contribute(std::string(engine_kind), "brave", search_brave);
}

}  // namespace tenon::search
