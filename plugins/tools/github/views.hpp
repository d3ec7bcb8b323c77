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

/// An issue or a pull request for a person. A table would put each comment on one line.
inline std::string discussion_text(const Json& whole) {
  constexpr std::array lists{"comments", "reviews", "reviewComments"};
  const auto plain = [](const Json& value) {
    return value.is_string() ? value.get<std::string>() : dump(value);
  };
  // Indented, so that a body cannot pass for another author's heading.
  const auto body_of = [](const Json& item) {
    std::string text;
    for (const auto line : split(trim(text_of(item, "body")), '\n'))
      text += concat("  ", line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)), '\n');
    return text;
  };
  std::string text = concat('#', plain(member(whole, "number")), ' ', text_of(whole, "title"), '\n');
  for (const auto& [name, value] : whole.items()) {
    if (!has(lists, name) && !has(std::array{"number", "title", "body"}, name) && !value.empty())
      text += concat(name, ": ", plain(value), '\n');
  }
  text += '\n' + body_of(whole);
  for (const char* list : lists) {
    for (const Json& item : member(whole, list)) {
      std::vector<std::string> heading;
      for (const char* name : {"author", "association", "state", "path", "line", "created"}) {
        if (item.contains(name)) heading.push_back(plain(item[name]));
      }
      text += concat('\n', join(heading, ", "), ":\n", body_of(item));
    }
  }
  return printable(text);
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
