// GitHub's REST API, for one repository.
#pragma once

#include "tenon/contracts/http.hpp"
#include "tenon/support/url.hpp"
#include "tenon/tenon.hpp"

namespace tenon::github {

struct InRepository {
  std::optional<std::string> repo;
  static constexpr auto fields = tenon::fields(
      field("repo", &InRepository::repo, "OWNER/NAME. By default the project's").short_flag('R'));
};

struct Numbered : InRepository {
  std::uint32_t number = 0;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("number", &Numbered::number).positional().at_least(1)), InRepository::fields);
};

struct Items {
  std::vector<Json> items;
  bool more = false;
};

class Api {
 public:
  static Result<Api> open(const InRepository& wanted, Call& call);

  // Each `path` follows the repository's, such as /issues/1.

  Result<Json> get(const std::string& path) const;
  Result<std::string> get_text(const std::string& path, const char* media_type) const;
  /// Follows the pages until it has `limit` items that `keep` takes.
  Result<Items> list(const std::string& path, url::Query query, std::size_t limit,
                     bool (*keep)(const Json&) = nullptr) const;
  /// It is sent again only after a rate limit, which means that it had no effect.
  Result<Json> post(const std::string& path, const Json& body) const;

 private:
  Api(Call& call, std::string base, std::string token)
      : call_(&call), base_(std::move(base)), token_(std::move(token)) {}
  Result<http::Response> send(http::Request request, const std::string& body = {}) const;

  Call* call_;
  std::string base_;
  std::string token_;
};

/// Some of an object's members, under names of ours. A name before a dot leads into an object or each item of
/// a list.
Json pick(const Json& object, std::initializer_list<std::pair<const char*, std::string_view>> members);

void add_issues(Module& module);
void add_pull_requests(Module& module);

/// What all of the module's actions have in common.
template <class Function>
auto add_action(Module& module, const char* name, const char* description, Function function) {
  return module.action(name, description, function).audience(Audience::all).untrusted();
}

}  // namespace tenon::github
