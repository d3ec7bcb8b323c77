// AWS Signature Version 4, as S3 takes it. It does no I/O.
#pragma once

#include "tenon/contracts/http.hpp"
#include "tenon/support/url.hpp"

namespace tenon::storage {

struct Credentials {
  std::string access_key;
  std::string secret_key;
  std::string session_token;
  std::string region;
};

struct S3Request {
  std::string method;
  /// Its path is percent-encoded already. Its query is not used.
  url::Url address;
  url::Query query;
  /// With names in lower case. All are signed.
  http::Headers headers;
};

/// With the signature in its headers.
http::Request signed_request(S3Request request, std::string_view body, const Credentials& credentials,
                             std::int64_t time_ms);
/// With the signature in its query.
std::string signed_url(S3Request request, std::uint32_t seconds, const Credentials& credentials,
                       std::int64_t time_ms);

}  // namespace tenon::storage
