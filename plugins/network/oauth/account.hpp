// What is kept for one server: a file that only its owner can read.
#pragma once

#include "target.hpp"
#include "tenon/call.hpp"
#include "tenon/support/file.hpp"

namespace tenon::oauth {

/// Tenon as one authorization server knows it. It is never shown to another.
struct Client {
  std::string issuer;
  std::string token_endpoint;
  std::string id;
  std::optional<std::string> secret;
  std::string method = "none";
  std::optional<std::uint16_t> registered_port;
  static constexpr auto fields = tenon::fields(
      field("issuer", &Client::issuer), field("tokenEndpoint", &Client::token_endpoint),
      field("id", &Client::id), field("secret", &Client::secret),
      field("method", &Client::method, "How it proves itself to the token endpoint"),
      field("registeredPort", &Client::registered_port, "That of its redirect URI, if it registered itself"));
};

struct Tokens {
  std::string access;
  std::optional<std::string> refresh;
  std::optional<std::int64_t> renew_at;
  std::optional<std::string> scope;
  static constexpr auto fields = tenon::fields(
      field("access", &Tokens::access), field("refresh", &Tokens::refresh),
      field("renewAt", &Tokens::renew_at, "Shortly before it expires"), field("scope", &Tokens::scope));

  std::string header() const { return "Bearer " + access; }
};

struct Account {
  std::optional<Client> client;
  std::optional<Tokens> tokens;
  std::string resource;
  std::string requested;
  std::string wanted;
  std::optional<std::string> metadata_url;
  static constexpr auto fields =
      tenon::fields(field("client", &Account::client), field("tokens", &Account::tokens),
                    field("resource", &Account::resource, "As the server's metadata spells it"),
                    field("requested", &Account::requested, "The scopes that the last login asked for"),
                    field("wanted", &Account::wanted, "Those that the server has asked for"),
                    field("metadataUrl", &Account::metadata_url, "From its last challenge"));
};

class AccountFile {
 public:
  AccountFile(const Call& call, const Target& target);

  /// Until this object ends. A refresh token works once, so only one thread of one process may renew at a
  /// time.
  Result<> lock();
  /// A missing file is an empty account. One that cannot be read is an error, so that nothing replaces it.
  Result<Account> read() const;
  Result<> write(const Account& account) const;

 private:
  const Call& call_;
  std::filesystem::path path_;
  Descriptor lock_;
};

}  // namespace tenon::oauth
