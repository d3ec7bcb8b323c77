#include "transport/connection.hpp"

#include <condition_variable>
#include <thread>

#include "transport/key.hpp"

namespace tenon::providers {
namespace {

/// A model may think for minutes before its first byte, and a local one may have to be loaded.
constexpr std::uint32_t usual_stall_seconds = 600;
constexpr std::uint64_t most_response_bytes = std::uint64_t{256} << 20;
constexpr std::uint64_t most_catalog_bytes = 16 << 20;
constexpr std::size_t most_error_bytes = 1 << 20;

/// Some servers keep a stream open after its last event. This ends the request, unless it is destroyed first.
std::jthread hang_up_soon(const Link& link, tenon_call request) {
  return std::jthread([link, request](const std::stop_token& ended) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    const auto has_ended = [&] { return ended.stop_requested(); };
    if (!std::condition_variable_any().wait_for(lock, ended, std::chrono::milliseconds(500), has_ended))
      link.cancel(request);
  });
}

Failure failure_of(const Error& error) {
  const bool passing = error.code == Code::unavailable || error.code == Code::timeout;
  return {passing ? Fault::transient : Fault::fatal, error.message, error.hint};
}

}  // namespace

Connection::Connection(Call& call, const Api& api, std::string provider, const Endpoint& endpoint)
    : provider_(std::move(provider)),
      request_{.method = "POST",
               .max_bytes = most_response_bytes,
               .max_redirects = 0,
               .stall_timeout_ms = 1000 * endpoint.stall_seconds.value_or(usual_stall_seconds)},
      signer_(bedrock_credentials(endpoint)) {
  if (signer_) secrets_.add(signer_->session_token);
  const auto key = signer_ ? std::string() : key_for(call, provider_, endpoint);
  if (!key) {
    unusable_ = {Fault::fatal, key.error().message, key.error().hint};
  } else if (!key->empty()) {
    secrets_.add(*key);
    const std::string name = lower_case(endpoint.api_key_header.value_or(std::string(api.key_header)));
    request_.headers[name] = concat(name == "authorization" ? "Bearer " : "", *key);
  }
  request_.headers[std::string(api.version_header[0])] = api.version_header[1];
  request_.headers["content-type"] = "application/json";
  for (const auto& [written, value] : endpoint.headers) {
    const std::string name = lower_case(written);
    request_.headers[name] = value;
    if (contains_any(name, {"auth", "key", "token", "secret", "cookie"}))
      secrets_.add(split(trim(value), ' ').back());
  }
  std::erase_if(request_.headers, [](const auto& header) { return header.second.empty(); });
  if (trim(endpoint.base_url).empty())
    unusable_ = {Fault::fatal, "it has no address", concat("Set providers.", provider_, ".baseUrl.")};
}

Fetched Connection::get(const Call& call, std::string url, std::uint32_t timeout_ms) const {
  http::Request request = request_;
  request.method = "GET";
  request.url = std::move(url);
  request.timeout_ms = timeout_ms;
  request.max_bytes = most_catalog_bytes;
  request.headers.erase("content-type");
  if (signer_) sign_for_bedrock(request, {}, *signer_);
  const auto response = http::fetch(call, request);
  if (!response) return tl::unexpected(failure_of(response.error()));
  if (!response->ok())
    return tl::unexpected(failure_of_response(*response, response->body, std::time(nullptr)));
  auto document = parse_json(response->body, "", {.duplicate_keys = true});
  if (!document)
    return tl::unexpected(
        Failure{Fault::fatal, "its list of models is not JSON", "Check the provider's baseUrl."});
  secrets_.hide_within(*document);
  return std::move(*document);
}

Result<std::optional<Failure>> Connection::post(
    const Call& call, std::string url, std::string_view body,
    const std::function<Appetite(std::string_view)>& on_body) const {
  http::Request request = request_;
  request.url = std::move(url);
  if (signer_) sign_for_bedrock(request, body, *signer_);
  std::optional<http::Head> refusal;
  std::string complaint;
  auto appetite = Appetite::more;
  bool sized = false;
  tenon_call nested = 0;
  std::jthread hang_up;
  const auto read_head = [&](const http::Head& head) -> Result<> {
    if (!head.ok()) refusal = head;
    sized = !head.header("content-length").empty();
    return {};
  };
  const auto read_body = [&](std::string_view bytes) -> Result<> {
    if (refusal) {
      complaint += bytes;
    } else {
      appetite = on_body(bytes);
    }
    if (appetite == Appetite::none || complaint.size() > most_error_bytes)
      return fail(Code::cancelled, "the rest is not needed");
    if (appetite == Appetite::sated && !sized && !hang_up.joinable()) hang_up = hang_up_soon(call, nested);
    return {};
  };
  const auto outcome = http::stream(call, std::move(request),
                                    {read_head, read_body, [&](tenon_call id) { nested = id; }}, body);
  TENON_CHECK(call.proceed());
  if (refusal) return failure_of_response(*refusal, complaint, std::time(nullptr));
  if (outcome || appetite != Appetite::more) return std::nullopt;
  return failure_of(outcome.error());
}

Failure Connection::presentable(Failure failure) const {
  secrets_.hide_in(failure);
  failure.message = concat("provider '", provider_, "': ", failure.message);
  return failure;
}

}  // namespace tenon::providers
