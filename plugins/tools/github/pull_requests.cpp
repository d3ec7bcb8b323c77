// `github pr ...`.
#include "views.hpp"

namespace tenon::github {
namespace {

struct NewPull : InRepository {
  std::string title;
  std::string head;
  std::optional<std::string> base;
  std::string body;
  bool draft = false;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(
          field("title", &NewPull::title).positional().not_empty(),
          field("head", &NewPull::head, "A branch that is pushed, or OWNER:BRANCH of a fork").not_empty(),
          field("base", &NewPull::base, "By default the repository's default branch"),
          field("body", &NewPull::body, "In Markdown").defaulted(), field("draft", &NewPull::draft)),
      InRepository::fields);
};

enum class Finding : std::uint8_t { comment, approve, request_changes };
constexpr auto names_of(Finding /*any*/) {
  return std::array{"COMMENT", "APPROVE", "REQUEST_CHANGES"};
}

struct LineComment {
  std::string path;
  std::uint32_t line = 1;
  std::string body;
  static constexpr auto fields =
      tenon::fields(field("path", &LineComment::path),
                    field("line", &LineComment::line, "In the new file, within the diff").at_least(1),
                    field("body", &LineComment::body).not_empty());
};

struct NewReview : Numbered {
  std::string body;
  Finding event = Finding::comment;
  std::vector<LineComment> comments;
  static constexpr auto fields =
      std::tuple_cat(Numbered::fields,
                     tenon::fields(field("body", &NewReview::body, "In Markdown").positional().not_empty(),
                                   field("event", &NewReview::event).defaulted(),
                                   field("comments", &NewReview::comments, "On single lines").defaulted()));
};

Result<Json> list_pulls(const Listing& wanted, Call& call) {
  TENON_TRY(api, Api::open(wanted, call));
  TENON_TRY(found, api.list("/pulls", {{"state", std::string(name_of(wanted.state))}}, wanted.limit));
  return listing_of("pullRequests", found);
}

Result<Json> view_pull(const Numbered& wanted, Call& call) {
  TENON_TRY(api, Api::open(wanted, call));
  const auto path = concat("/pulls/", wanted.number);
  TENON_TRY(pull, api.get(path));
  Json whole = summary_of(pull);
  whole.update(pick(pull, {{"body", "body"},
                           {"association", "author_association"},
                           {"head", "head.label"},
                           {"commit", "head.sha"},
                           {"base", "base.ref"},
                           {"merged", "merged"},
                           {"mergeable", "mergeable"},
                           {"changedFiles", "changed_files"}}));
  TENON_CHECK(add_comments(whole, "comments", api, concat("/issues/", wanted.number, "/comments")));
  TENON_CHECK(add_comments(whole, "reviews", api, path + "/reviews"));
  TENON_CHECK(add_comments(whole, "reviewComments", api, path + "/comments"));
  return whole;
}

Result<std::string> diff_pull(const Numbered& wanted, Call& call) {
  TENON_TRY(api, Api::open(wanted, call));
  return api.get_text(concat("/pulls/", wanted.number), "application/vnd.github.diff");
}

Result<Json> create_pull(const NewPull& wanted, Call& call) {
  TENON_TRY(api, Api::open(wanted, call));
  TENON_TRY(repository, wanted.base ? Json() : api.get(""));
  const std::string base = wanted.base.value_or(std::string(text_of(repository, "default_branch")));
  return api
      .post("/pulls", {{"title", wanted.title},
                       {"head", wanted.head},
                       {"base", base},
                       {"body", wanted.body},
                       {"draft", wanted.draft}})
      .map(summary_of);
}

Result<Json> review_pull(const NewReview& wanted, Call& call) {
  TENON_TRY(api, Api::open(wanted, call));
  return api
      .post(concat("/pulls/", wanted.number, "/reviews"),
            {{"body", wanted.body}, {"event", name_of(wanted.event)}, {"comments", encode(wanted.comments)}})
      .map(comment_of);
}

}  // namespace

void add_pull_requests(Module& module) {
  add_action(module, "github pr list", "List a GitHub repository's pull requests, newest first", list_pulls)
      .read_only();
  add_action(module, "github pr view", "Read a pull request, with its comments and reviews", view_pull)
      .read_only()
      .render(discussion_text);
  add_action(module, "github pr diff", "Give a pull request's diff", diff_pull).read_only();
  add_action(module, "github pr create", "Open a pull request", create_pull).needs_approval();
  add_action(module, "github pr review", "Review a pull request", review_pull).needs_approval();
}

}  // namespace tenon::github
