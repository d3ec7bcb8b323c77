// `github issue ...`, and comments.
#include "views.hpp"

namespace tenon::github {
namespace {

struct IssueListing : Listing {
  std::vector<std::string> labels;
  static constexpr auto fields = std::tuple_cat(
      Listing::fields, tenon::fields(field("labels", &IssueListing::labels, "With all of them").defaulted()));
};

struct NewIssue : InRepository {
  std::string title;
  std::string body;
  std::vector<std::string> labels;
  static constexpr auto fields =
      std::tuple_cat(tenon::fields(field("title", &NewIssue::title).positional().not_empty(),
                                   field("body", &NewIssue::body, "In Markdown").defaulted(),
                                   field("labels", &NewIssue::labels).defaulted()),
                     InRepository::fields);
};

struct NewComment : Numbered {
  std::string body;
  static constexpr auto fields =
      std::tuple_cat(Numbered::fields,
                     tenon::fields(field("body", &NewComment::body, "In Markdown").positional().not_empty()));
};

Result<Json> list_issues(const IssueListing& wanted, Call& call) {
  TENON_TRY(api, Api::open(wanted, call));
  url::Query query{{"state", std::string(name_of(wanted.state))}};
  if (!wanted.labels.empty()) query["labels"] = join(wanted.labels, ",");
  // GitHub counts pull requests among them.
  TENON_TRY(found, api.list("/issues", query, wanted.limit,
                            [](const Json& item) { return !item.contains("pull_request"); }));
  return listing_of("issues", found);
}

Result<Json> view_issue(const Numbered& wanted, Call& call) {
  TENON_TRY(api, Api::open(wanted, call));
  TENON_TRY(issue, api.get(concat("/issues/", wanted.number)));
  Json whole = summary_of(issue);
  whole.update(pick(
      issue, {{"body", "body"}, {"assignees", "assignees.login"}, {"association", "author_association"}}));
  TENON_CHECK(add_comments(whole, "comments", api, concat("/issues/", wanted.number, "/comments")));
  return whole;
}

Result<Json> create_issue(const NewIssue& wanted, Call& call) {
  TENON_TRY(api, Api::open(wanted, call));
  return api.post("/issues", {{"title", wanted.title}, {"body", wanted.body}, {"labels", wanted.labels}})
      .map(summary_of);
}

Result<Json> create_comment(const NewComment& wanted, Call& call) {
  TENON_TRY(api, Api::open(wanted, call));
  return api.post(concat("/issues/", wanted.number, "/comments"), {{"body", wanted.body}}).map(comment_of);
}

}  // namespace

void add_issues(Module& module) {
  add_action(module, "github issue list", "List a GitHub repository's issues, newest first", list_issues)
      .read_only();
  add_action(module, "github issue view", "Read a GitHub issue, with its comments", view_issue)
      .read_only()
      .render(discussion_text);
  add_action(module, "github issue create", "Open a GitHub issue", create_issue).needs_approval();
  add_action(module, "github comment", "Comment on a GitHub issue or pull request", create_comment)
      .needs_approval();
}

}  // namespace tenon::github
