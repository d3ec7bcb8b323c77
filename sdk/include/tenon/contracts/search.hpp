// The `web-search` module, and the engines that other modules add to it.
#pragma once

#include "tenon/link.hpp"

namespace tenon::search {

enum class Recency : std::uint8_t { day, week, month, year };
constexpr auto names_of(Recency /*any*/) {
  return std::array{"day", "week", "month", "year"};
}

struct Query {
  std::string query;
  std::uint32_t count = 8;
  std::uint32_t page = 1;
  std::optional<Recency> recency;
  std::optional<std::string> language;
  static constexpr auto fields = tenon::fields(
      field("query", &Query::query).positional().not_empty(),
      field("count", &Query::count, "Most results").range(1, 20).defaulted(),
      field("page", &Query::page).range(1, 10).defaulted(),
      field("recency", &Query::recency, "Only pages from the last one"),
      field("language", &Query::language, "Such as de").pattern("^[a-z]{2,3}(-[A-Za-z]{2,4})?$"));
};

struct Hit {
  std::string title;
  std::string url;
  std::string snippet;
  std::optional<std::string> published;
  static constexpr auto fields =
      tenon::fields(field("title", &Hit::title), field("url", &Hit::url),
                    field("snippet", &Hit::snippet, "Plain text"), field("published", &Hit::published));
};

struct Hits {
  std::vector<Hit> results;
  static constexpr auto fields = tenon::fields(field("results", &Hits::results, "Best first"));
};

/// `Result<Hits>(const Query&, Call&)`. The setting search.engine names the one to use, where there are
/// several.
inline constexpr std::string_view engine_kind = "searchEngine";

}  // namespace tenon::search
