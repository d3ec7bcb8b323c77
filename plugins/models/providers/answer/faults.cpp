#include "answer/faults.hpp"

#include <charconv>

namespace tenon::providers {
namespace {

const Json& error_in(const Json& body) {
  const Json& top = body.is_array() && !body.empty() ? body.front() : body;
  const Json& error = member(top, "error");
  return error.is_object() || (error.is_string() && text_of(top, "message").empty()) ? error : top;
}

std::string complaint_of(const Json& error) {
  if (error.is_string()) return error.get<std::string>();
  std::string words(text_of(error, "message", text_of(error, "detail")));
  if (words.empty()) return dump(error);
  // A gateway passes on what the server behind it said.
  if (const auto raw = text_of(member(error, "metadata"), "raw"); !raw.empty()) words += concat(": ", raw);
  return words;
}

std::uint64_t status_in(const Json& error) {
  for (const char* key : {"code", "status", "status_code", "http_status_code"}) {
    std::uint64_t status = count_of(error, key).value_or(0);
    const auto text = text_of(error, key);
    std::from_chars(text.begin(), text.end(), status);
    if (status >= 400 && status < 600) return status;
  }
  return 0;
}

/// `words` is the whole error in lower case. A `status` of 0 is unknown.
Fault fault_of(std::uint64_t status, std::string_view words, Fault otherwise) {
  if ((status >= 401 && status <= 403) || contains_any(words, {"insufficient_quota", "billing_error"}))
    return Fault::fatal;
  // One request that alone exceeds a rate limit fails however long it waits.
  if (status == 429) return contains(words, "request too large") ? Fault::too_large : Fault::transient;
  if (contains_any(words, {"context_length_exceeded", "context length", "context window", "context_window",
                           "context size", "context limit", "prompt is too long", "prompt too long",
                           "input is too long", "maximum prompt length", "maximum model length",
                           "reduce the length of the messages", "exceeds the maximum number of tokens",
                           "exceeded model token limit", "input tokens exceed", "range of input length"}))
    return Fault::overflow;
  if (status == 413 || contains_any(words, {"too_large", "payload size exceeds", "entity too large",
                                            "request too large", "image exceeds"}))
    return Fault::too_large;
  if (status == 408 || status == 409 || status == 425) return Fault::transient;
  if (status != 0) return status >= 500 && status != 501 && status != 505 ? Fault::transient : Fault::fatal;
  if (contains_any(words, {"overloaded", "rate_limit", "rate limit", "too_many_requests", "server_error",
                           "api_error", "internal", "timeout", "timed out", "unavailable", "try again"}))
    return Fault::transient;
  if (contains_any(words, {"invalid", "authentication", "permission", "not_found", "not found", "policy",
                           "credit", "quota", "content_filter"}))
    return Fault::fatal;
  return otherwise;
}

std::string hint_for(Fault fault, std::uint64_t status) {
  if (fault == Fault::transient) return "Try again later.";
  if (fault == Fault::overflow)
    return "Shorten the prompt, or set the model's contextTokens to its real limit.";
  if (fault == Fault::too_large) return "Send fewer or smaller files and images.";
  if (status == 401 || status == 403)
    return "Check the key that the provider's apiKeyEnv names, and its rights.";
  if (status == 404) return "Check the model's ID, and the provider's baseUrl: most end in /v1.";
  if (status / 100 == 3) return "Redirects are not followed. Set the provider's baseUrl to the new address.";
  return "Check the model's ID, the provider's settings and the account's credit.";
}

std::optional<std::uint32_t> milliseconds_in(std::string_view text, double unit) {
  double count = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), count);
  if (fault != std::errc() || !(count >= 0)) return std::nullopt;
  return static_cast<std::uint32_t>(std::min(count * unit, 4e9));
}

std::optional<std::uint32_t> wait_in(const http::Head& head, std::time_t now) {
  if (const auto wait = milliseconds_in(head.header("retry-after-ms"), 1)) return wait;
  const std::string text(head.header("retry-after"));
  if (const auto wait = milliseconds_in(text, 1000)) return wait;
  std::tm date{};
  if (::strptime(text.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &date) == nullptr) return std::nullopt;
  return static_cast<std::uint32_t>(std::clamp<std::time_t>(::timegm(&date) - now, 0, 4'000'000) * 1000);
}

Failure failure_from(const Json& body, std::uint64_t status, Fault otherwise) {
  const Json& error = error_in(body);
  if (status == 0) status = std::max(status_in(error), status_in(body));
  const Fault fault = fault_of(status, lower_case(dump(error)), otherwise);
  Failure failure{fault, complaint_of(error), hint_for(fault, status)};
  for (const Json& detail : items_of(member(error, "details"))) {
    if (const auto wait = milliseconds_in(text_of(detail, "retryDelay"), 1000)) failure.retry_after_ms = wait;
  }
  return failure;
}

}  // namespace

Failure transient_failure(std::string message) {
  return {Fault::transient, std::move(message), hint_for(Fault::transient, 0)};
}

Failure failure_in_body(const Json& body, Fault otherwise) {
  return failure_from(body, 0, otherwise);
}

Failure failure_of_response(const http::Head& head, std::string_view body, std::time_t now) {
  auto text = trim(body);
  if (text.starts_with("data:")) text = trim(text.substr(5, text.find('\n') - 5));
  const auto status = static_cast<std::uint64_t>(head.status);
  const Json parsed = parse_json(text, "", {.duplicate_keys = true}).value_or(Json(text));
  Failure failure = failure_from(parsed, status, Fault::fatal);
  failure.message = concat("HTTP ", status, failure.message.empty() ? "" : ": ", failure.message);
  if (const auto wait = wait_in(head, now)) failure.retry_after_ms = wait;
  const auto advice = head.header("x-should-retry");
  if (advice == "false" && failure.fault == Fault::transient) failure.fault = Fault::fatal;
  if (advice == "true" && failure.fault == Fault::fatal) failure.fault = Fault::transient;
  return failure;
}

}  // namespace tenon::providers
