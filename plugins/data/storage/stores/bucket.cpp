#include "stores/bucket.hpp"

#include "common/back_off.hpp"
#include "common/environment.hpp"
#include "stores/xml.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::storage {
namespace {

constexpr int most_attempts = 4;
constexpr std::size_t most_answer_bytes = std::size_t{64} << 10;

Result<aws::Request> request_at(const std::string& bucket, const Operation& operation) {
  auto address = url::parse(bucket);
  const auto path = address ? url::decode(address->path) : std::nullopt;
  if (!path || !address->query.empty()) {
    return fail(
        Code::validation, "a URL in the setting storage.s3 is not valid",
        "Write https://BUCKET.s3.REGION.amazonaws.com or https://HOST/BUCKET, without a user or a query.");
  }
  address->path.clear();
  for (const auto segment : split(*path, '/'))
    address->path += segment.empty() ? "" : '/' + url::encode(segment);
  address->path += '/' + operation.id;
  return aws::Request{operation.method, std::move(*address), operation.query, operation.headers};
}

std::string variable(const std::string& name) {
  return std::string(trim(environment_variable(name)));
}

}  // namespace

Result<aws::Credentials> Bucket::credentials() const {
  aws::Credentials found{variable(settings_.access_key_env), variable(settings_.secret_key_env),
                         variable(settings_.session_token_env), settings_.region};
  if (!found.access_key.empty() && !found.secret_key.empty()) return found;
  return fail(Code::unauthorized, "there is no key for the S3 bucket",
              concat("Set ", settings_.access_key_env, " and ", settings_.secret_key_env, '.'));
}

Error Bucket::explain(const http::Response& response) const {
  auto said = elements_of(response.body);
  const std::string& cause = said["Code"];
  const auto error = [&](Code code, std::string hint) {
    const auto words = cause.empty() ? "" : concat(" (", cause, ": ", utf8_prefix(said["Message"], 300), ')');
    return Error{code, concat("S3 at ", settings_.url, " answered ", response.status, printable(words)),
                 std::move(hint)};
  };
  if (cause == "NoSuchBucket")
    return error(Code::validation, "Create the bucket, or correct storage.s3.url.");
  if (cause == "RequestTimeTooSkewed") return error(Code::forbidden, "Set this machine's clock.");
  if (response.status == 404) return error(Code::not_found, "Check storage.s3.url.");
  if (response.status == 401 || response.status == 403) {
    return error(Code::forbidden, concat("Check ", settings_.access_key_env, ", ", settings_.secret_key_env,
                                         ", storage.s3.region and the bucket's policy."));
  }
  if (response.ok() || response.status >= 500 || response.status == 429 || cause == "RequestTimeout")
    return error(Code::unavailable, "Try again. If it lasts, check the server and its free space.");
  return error(Code::validation, "Check storage.s3.url and storage.s3.region.");
}

Result<http::Response> Bucket::attempt(const Operation& operation, Call& call) const {
  TENON_TRY(keys, credentials());
  TENON_TRY(plain, request_at(settings_.url, operation));
  http::Request request = aws::signed_request(std::move(plain), operation.body, keys, now_ms());
  if (operation.tidying) request.timeout_ms = 5000;
  // The bucket is this module's business, so a confined caller needs no permission for the network.
  const Link& own = call.instance();
  CancelWatch watch;
  http::Response response;
  const auto on_head = [&](const http::Head& head) -> Result<> {
    response = {head};
    if (head.status != 200 || !operation.headers.contains("range")) return {};
    if (operation.headers.at("range").starts_with("bytes=0-")) return {};
    return fail(Code::validation, concat("S3 at ", settings_.url, " ignores ranges"),
                "Check storage.s3.url.");
  };
  const auto on_body = [&](std::string_view bytes) -> Result<> {
    if (response.ok() && operation.sink) return operation.sink(bytes);
    if (response.body.size() < most_answer_bytes) response.body += bytes;
    return {};
  };
  const auto on_start = [&](tenon_call nested) {
    if (!operation.tidying) watch = call.on_cancel([&own, nested] { own.cancel(nested); });
  };
  const auto ended = http::stream(own, std::move(request), {on_head, on_body, on_start}, operation.body);
  if (!operation.tidying) TENON_CHECK(call.proceed());
  TENON_CHECK(ended);
  // The end of a multipart upload can fail after its 200.
  if (!response.ok() || elements_of(response.body).contains("Error")) return fail(explain(response));
  return response;
}

Result<> Bucket::bear_with(const Error& error, int failures, Call& call) {
  if (failures >= most_attempts || (error.code != Code::unavailable && error.code != Code::timeout))
    return fail(error);
  return sleep_in(call, BackOff{.first_seconds = 0.1, .longest_seconds = 2, .factor = 4}.after(failures));
}

Result<http::Response> Bucket::perform(const Operation& operation, Call& call) const {
  for (int failures = 1;; ++failures) {
    auto response = attempt(operation, call);
    if (response) return response;
    TENON_CHECK(bear_with(response.error(), failures, call));
  }
}

Result<std::string> Bucket::presign(const Operation& operation, std::uint32_t seconds) const {
  TENON_TRY(keys, credentials());
  TENON_TRY(request, request_at(settings_.public_url.value_or(settings_.url), operation));
  return aws::signed_url(std::move(request), seconds, keys, now_ms());
}

}  // namespace tenon::storage
