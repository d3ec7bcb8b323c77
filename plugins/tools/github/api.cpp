#include "api.hpp"

#include "common/back_off.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/process.hpp"

namespace tenon::github {
namespace {

constexpr std::size_t most_pages = 30;

bool is_repository_name(std::string_view name) {
  const auto parts = split(name, '/');
  return parts.size() == 2 && std::ranges::all_of(parts, [](std::string_view part) {
           return !trim(part, ".").empty() && url::encode(part) == part;
         });
}

/// From such as git@HOST:OWNER/NAME.git, where HOST is the API's.
std::string origin_repository(const std::filesystem::path& root, std::string_view api_host) {
  const auto git = find_program("git", "/usr/local/bin:/usr/bin:/bin");
  const auto done =
      git ? run_process({.arguments = {*git, "config", "--get", "remote.origin.url"}, .folder = root},
                        {.timeout = std::chrono::seconds(5)})
          : Result<Finished>();
  std::string address(trim(done ? done->out : "", "/ \r\n"));
  if (address.ends_with(".git")) address.resize(address.size() - 4);
  std::ranges::replace(address, ':', '/');
  std::ranges::replace(address, '@', '/');
  const auto parts = split(address, '/');
  if (parts.size() < 3 || !has(parts, api_host.substr(api_host.starts_with("api.") ? 4 : 0))) return "";
  return concat(parts[parts.size() - 2], '/', parts.back());
}

std::optional<std::int64_t> number_in(std::string_view header) {
  const auto number = parse_json(header).and_then(decode<std::int64_t>);
  return number ? std::optional(*number) : std::nullopt;
}

/// Nothing unless it is a rate limit. One that names no time means a minute.
std::optional<std::int64_t> seconds_to_wait(const http::Response& response) {
  if (response.status != 403 && response.status != 429) return std::nullopt;
  if (const auto after = number_in(response.header("retry-after")))
    return std::clamp<std::int64_t>(*after, 0, 86'400);
  if (const auto reset = number_in(response.header("x-ratelimit-reset"));
      reset && response.header("x-ratelimit-remaining") == "0")
    return std::clamp<std::int64_t>(*reset, now_ms() / 1000, (now_ms() / 1000) + 86'400) - (now_ms() / 1000) +
           1;
  return response.status == 429 || contains(lower_case(response.body), "rate limit") ? std::optional(60)
                                                                                     : std::nullopt;
}

Error refusal_in(const http::Response& response, std::string_view token_variable) {
  const Json body = parse_json(response.body, "", {.duplicate_keys = true}).value_or(Json());
  std::string said =
      concat("GitHub answered ", response.status, ": ", utf8_prefix(text_of(body, "message"), 300));
  if (!member(body, "errors").empty()) said += concat(' ', utf8_prefix(dump(body["errors"]), 1000));
  if (response.status / 100 == 3)
    return {Code::conflict, said, "The repository has moved. Give its new name."};
  if (response.status == 401)
    return {Code::unauthorized, said, concat("Put a valid token into ", token_variable, '.')};
  if (response.status == 403)
    return {Code::forbidden, said, "Give the token that permission for the repository."};
  if (response.status == 404 || response.status == 410)
    return {Code::not_found, said, "Check the repository and the number, and that the token may see them."};
  if (response.status < 500) return {Code::validation, said, "Correct the input."};
  return {Code::unavailable, said,
          "Try again later. Before you repeat a write, look whether it took effect."};
}

std::string next_page(std::string_view links) {
  const auto mark = links.find("rel=\"next\"");
  const auto start = mark == std::string_view::npos ? mark : links.rfind('<', mark);
  return start == std::string_view::npos
             ? ""
             : std::string(links.substr(start + 1, links.find('>', start) - start - 1));
}

Result<Json> body_of(const http::Response& response) {
  auto body = parse_json(response.body, "GitHub's answer", {.duplicate_keys = true});
  if (body && body->is_structured()) return body;
  return fail(Code::unavailable, "GitHub's answer is no JSON",
              "Check github.baseUrl. An Enterprise Server's ends in /api/v3.");
}

Json value_by(const Json& value, std::string_view path) {
  if (path.empty()) return value;
  if (value.is_array()) {
    Json each = Json::array();
    for (const Json& item : value) each.push_back(item.is_object() ? value_by(item, path) : item);
    return each;
  }
  const auto dot = path.find('.');
  return value_by(member(value, path.substr(0, dot)),
                  dot == std::string_view::npos ? "" : path.substr(dot + 1));
}

}  // namespace

Json pick(const Json& object, std::initializer_list<std::pair<const char*, std::string_view>> members) {
  Json picked = Json::object();
  for (const auto& [name, path] : members) {
    if (Json value = value_by(object, path); !value.is_null()) picked[name] = std::move(value);
  }
  return picked;
}

Result<Api> Api::open(const InRepository& wanted, Call& call) {
  const Json& settings = call.instance().setting("github");
  const auto base = trim(text_of(settings, "baseUrl"), "/");
  const auto address = url::parse(base);
  if (!address || !address->is_private())
    return fail(Code::validation, "github.baseUrl is no https URL", "Write such as https://HOST/api/v3.");
  std::string name = wanted.repo.value_or(std::string(text_of(settings, "repository")));
  if (name.empty()) name = origin_repository(call.instance().root(), address->host);
  if (!is_repository_name(name)) {
    return fail(Code::validation,
                name.empty() ? concat("the project has no remote origin at ", address->host)
                             : concat("'", name, "' is no repository's name"),
                "Give `repo` as OWNER/NAME, or set github.repository.");
  }
  const char* token = std::getenv(std::string(text_of(settings, "tokenEnv")).c_str());
  return Api(call, concat(base, "/repos/", name), std::string(trim(token != nullptr ? token : "")));
}

Result<http::Response> Api::send(http::Request request, const std::string& body) const {
  constexpr int most_waits = 2;
  const Json& settings = call_->instance().setting("github");
  request.headers.insert({{"Accept", "application/vnd.github+json"}, {"X-GitHub-Api-Version", "2022-11-28"}});
  if (!token_.empty()) request.headers["Authorization"] = "Bearer " + token_;
  request.timeout_ms = 60'000;
  for (int waits = 0;; ++waits) {
    TENON_TRY(response, http::fetch(*call_, request, body));
    if (response.ok()) return std::move(response);
    const auto seconds = seconds_to_wait(response);
    if (!seconds) return fail(refusal_in(response, text_of(settings, "tokenEnv")));
    if (waits == most_waits || member(settings, "maxWaitSeconds") < *seconds)
      return fail(Code::unavailable, "GitHub's rate limit is reached",
                  concat("Try again after ", utc_text(now_ms() + (*seconds * 1000)),
                         ". Tenon waits twice, for at most the ", dump(member(settings, "maxWaitSeconds")),
                         " s of github.maxWaitSeconds."));
    call_->emit(
        {{"type", "progress"}, {"message", concat("Waiting ", *seconds, " s for GitHub's rate limit")}});
    TENON_CHECK(sleep_in(*call_, std::chrono::seconds(*seconds)));
  }
}

Result<Json> Api::get(const std::string& path) const {
  return send({.url = base_ + path}).and_then(body_of);
}

Result<std::string> Api::get_text(const std::string& path, const char* media_type) const {
  return send({.url = base_ + path, .headers = {{"Accept", media_type}}}).map([](http::Response it) {
    return as_utf8(std::move(it.body));
  });
}

Result<Items> Api::list(const std::string& path, url::Query query, std::size_t limit,
                        bool (*keep)(const Json&)) const {
  query["per_page"] = concat(keep != nullptr ? 100 : std::min<std::size_t>(limit, 100));
  const auto origin_of = [](const std::string& text) {
    return url::parse(text).value_or(url::Url()).origin();
  };
  Items found;
  std::string next = concat(base_, path, '?', url::query_text(query));
  for (std::size_t pages = 0; !next.empty() && found.items.size() < limit && pages < most_pages; ++pages) {
    // The token goes with it.
    if (origin_of(next) != origin_of(base_))
      return fail(Code::forbidden, "GitHub's next page is on another host", "Check github.baseUrl.");
    TENON_TRY(response, send({.url = next}));
    TENON_TRY(page, body_of(response));
    for (Json& item : page) {
      if (keep == nullptr || keep(item)) found.items.push_back(std::move(item));
    }
    next = next_page(response.header("link"));
  }
  found.more = !next.empty() || found.items.size() > limit;
  found.items.resize(std::min(limit, found.items.size()));
  return found;
}

Result<Json> Api::post(const std::string& path, const Json& body) const {
  // A redirect could turn it into a GET, whose answer would pass for a success.
  return send({.method = "POST",
               .url = base_ + path,
               .headers = {{"Content-Type", "application/json"}},
               .max_redirects = 0},
              dump(body))
      .and_then(body_of);
}

}  // namespace tenon::github
