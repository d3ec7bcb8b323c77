// AWS Signature Version 4. It does no I/O. A module that includes this links OpenSSL's libcrypto.
#pragma once

#include "common/digest.hpp"
#include "common/hmac.hpp"
#include "tenon/contracts/http.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/url.hpp"

namespace tenon::aws {

struct Credentials {
  std::string access_key;
  std::string secret_key;
  std::string session_token;
  std::string region;
  std::string service = "s3";
};

struct Request {
  std::string method;
  /// Its path is percent-encoded already. Its query is not used.
  url::Url address;
  url::Query query;
  /// With names in lower case. All are signed.
  http::Headers headers;
};

inline constexpr const char* algorithm = "AWS4-HMAC-SHA256";

class Signer {
 public:
  Signer(Request& request, const Credentials& credentials, std::int64_t time_ms)
      : request_(request), credentials_(credentials), time_(utc_text(time_ms)) {
    std::erase_if(time_, [](char letter) { return letter == '-' || letter == ':'; });
    scope_ = concat(time_.substr(0, 8), '/', credentials.region, '/', credentials.service, "/aws4_request");
    const std::string origin = request.address.origin();
    request.headers["host"] = origin.substr(origin.find("//") + 2);
  }

  const std::string& time() const { return time_; }
  std::string credential() const { return concat(credentials_.access_key, '/', scope_); }

  std::string header_names() const {
    std::string names;
    for (const auto& [name, value] : request_.headers) names += concat(names.empty() ? "" : ";", name);
    return names;
  }

  std::string signature(std::string_view payload_hash) const {
    std::string canonical =
        concat(request_.method, '\n', request_.address.path, '\n', url::query_text(request_.query), '\n');
    for (const auto& [name, value] : request_.headers) canonical += concat(name, ':', value, '\n');
    canonical += concat('\n', header_names(), '\n', payload_hash);
    std::string key = "AWS4" + credentials_.secret_key;
    for (const auto part : split(scope_, '/')) key = hmac_sha256(key, part);
    return hex_of(
        hmac_sha256(key, concat(algorithm, '\n', time_, '\n', scope_, '\n', sha256_hex(canonical))));
  }

 private:
  Request& request_;
  const Credentials& credentials_;
  std::string time_;
  std::string scope_;
};

inline std::string url_of(const Request& request) {
  return concat(request.address.origin(), request.address.path, request.query.empty() ? "" : "?",
                url::query_text(request.query));
}

/// With the signature in its headers.
inline http::Request signed_request(Request request, std::string_view body, const Credentials& credentials,
                                    std::int64_t time_ms) {
  const Signer signer(request, credentials, time_ms);
  const std::string hash = request.headers["x-amz-content-sha256"] = sha256_hex(body);
  request.headers["x-amz-date"] = signer.time();
  if (!credentials.session_token.empty()) request.headers["x-amz-security-token"] = credentials.session_token;
  std::string authorization =
      concat(algorithm, " Credential=", signer.credential(), ", SignedHeaders=", signer.header_names(),
             ", Signature=", signer.signature(hash));
  request.headers["authorization"] = std::move(authorization);
  request.headers.erase("host");
  return {.method = request.method,
          .url = url_of(request),
          .headers = std::move(request.headers),
          .decompress = false,
          .max_redirects = 0};
}

/// With the signature in its query.
inline std::string signed_url(Request request, std::uint32_t seconds, const Credentials& credentials,
                              std::int64_t time_ms) {
  const Signer signer(request, credentials, time_ms);
  request.query.insert({{"X-Amz-Algorithm", algorithm},
                        {"X-Amz-Credential", signer.credential()},
                        {"X-Amz-Date", signer.time()},
                        {"X-Amz-Expires", concat(seconds)},
                        {"X-Amz-SignedHeaders", signer.header_names()}});
  if (!credentials.session_token.empty()) request.query["X-Amz-Security-Token"] = credentials.session_token;
  return concat(url_of(request), "&X-Amz-Signature=", signer.signature("UNSIGNED-PAYLOAD"));
}

}  // namespace tenon::aws
