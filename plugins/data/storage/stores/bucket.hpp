// Requests to one S3 bucket: signed, explained, and tried again.
#pragma once

#include "common/sigv4.hpp"
#include "tenon/contracts/storage.hpp"

namespace tenon::storage {

struct BucketSettings {
  std::string url;
  std::optional<std::string> public_url;
  std::string region = "us-east-1";
  std::string access_key_env = "AWS_ACCESS_KEY_ID";
  std::string secret_key_env = "AWS_SECRET_ACCESS_KEY";
  std::string session_token_env = "AWS_SESSION_TOKEN";
  static constexpr auto fields =
      tenon::fields(field("url", &BucketSettings::url), field("publicUrl", &BucketSettings::public_url),
                    field("region", &BucketSettings::region).defaulted(),
                    field("accessKeyEnv", &BucketSettings::access_key_env).defaulted(),
                    field("secretKeyEnv", &BucketSettings::secret_key_env).defaulted(),
                    field("sessionTokenEnv", &BucketSettings::session_token_env).defaulted());
};

struct Operation {
  std::string method;
  std::string id;
  url::Query query;
  http::Headers headers;
  std::string_view body;
  /// Gets the body of a response that succeeds.
  Sink sink;
  /// It is made also after a cancellation, once and briefly.
  bool tidying = false;
};

class Bucket {
 public:
  explicit Bucket(BucketSettings settings) : settings_(std::move(settings)) {}

  /// Any answer but a success is an error, and a missing object is `not_found`.
  Result<http::Response> attempt(const Operation& operation, Call& call) const;
  /// The same, several times if need be.
  Result<http::Response> perform(const Operation& operation, Call& call) const;
  Result<std::string> presign(const Operation& operation, std::uint32_t seconds) const;

  /// Waits before another attempt, or else gives the error. `failures` counts from 1.
  static Result<> bear_with(const Error& error, int failures, Call& call);

 private:
  Result<aws::Credentials> credentials() const;
  Error explain(const http::Response& response) const;

  BucketSettings settings_;
};

}  // namespace tenon::storage
