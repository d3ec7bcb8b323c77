// What issues and pull requests have in common.
#pragma once

#include "api.hpp"

namespace tenon::github {

inline constexpr std::size_t most_comments = 300;

enum class State : std::uint8_t { open, closed, all };
constexpr auto names_of(State /*any*/) {
  return std::array{"open", "closed", "all"};
}

struct Listing : InRepository {
  State state = State::open;
  std::uint32_t limit = 30;
  static constexpr auto fields = std::tuple_cat(
      InRepository::fields, tenon::fields(field("state", &Listing::state).defaulted(),
                                          field("limit", &Listing::limit).range(1, 1000).defaulted()));
};

inline Json summary_of(const Json& item) {
  return pick(item, {{"number", "number"},
                     {"title", "title"},
                     {"state", "state"},
                     {"author", "user.login"},
                     {"labels", "labels.name"},
                     {"draft", "draft"},
                     {"updated", "updated_at"},
                     {"url", "html_url"}});
}

/// Also of a review.
inline Json comment_of(const Json& item) {
  return pick(item, {{"author", "user.login"},
                     {"association", "author_association"},
                     {"state", "state"},
                     {"path", "path"},
                     {"line", "line"},
                     {"body", "body"},
                     {"created", "created_at"},
                     {"url", "html_url"}});
}

inline Json listing_of(const char* name, const Items& found) {
  Json listing{{name, Json::array()}, {"more", found.more}};
  for (const Json& item : found.items) listing[name].push_back(summary_of(item));
  return listing;
}

/// Puts them under `name`, and says where some are left out.
inline Result<> add_comments(Json& whole, const char* name, const Api& api, const std::string& path) {
  TENON_TRY(found, api.list(path, {}, most_comments));
  whole[name] = Json::array();
  for (const Json& item : found.items) whole[name].push_back(comment_of(item));
  if (found.more) whole["note"] = concat("Only the first ", most_comments, " ", name, " are shown.");
  return {};
}

}  // namespace tenon::github
