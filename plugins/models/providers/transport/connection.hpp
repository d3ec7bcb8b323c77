// Requests to one provider, with its key.
#pragma once

#include "apis/api.hpp"
#include "tenon/call.hpp"
#include "transport/bedrock.hpp"
#include "transport/secrets.hpp"

namespace tenon::providers {

/// What the reader of a response wants after some of its bytes.
enum class Appetite : std::uint8_t {
  more,
  sated,  ///< It has all. The response may end by itself, so that the connection can serve again.
  none,
};

class Connection {
 public:
  Connection(Call& call, const Api& api, std::string provider, const Endpoint& endpoint);

  /// What stands in the way of any request.
  const std::optional<Failure>& unusable() const { return unusable_; }
  const Secrets& secrets() const { return secrets_; }

  /// `on_body` gets the body of a successful response. Only the end of the call itself is an error.
  Result<std::optional<Failure>> post(const Call& call, std::string url, std::string_view body,
                                      const std::function<Appetite(std::string_view)>& on_body) const;

  /// A JSON document, without the secrets that it may echo.
  Fetched get(const Call& call, std::string url, std::uint32_t timeout_ms) const;

  /// With the provider's name, and without its secrets.
  Failure presentable(Failure failure) const;

 private:
  std::string provider_;
  http::Request request_;
  Secrets secrets_;
  std::optional<aws::Credentials> signer_;
  std::optional<Failure> unusable_;
};

}  // namespace tenon::providers
