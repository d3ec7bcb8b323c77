// The two halves of TLS, for a host that gets a secret.
#pragma once

#include <map>
#include <mutex>

#include "wire/stream.hpp"

namespace tenon::network {

/// A certificate authority that one sandbox trusts. Its key never leaves this process. Any thread may use it.
class Authority {
 public:
  Authority();

  /// The system's authorities and this one.
  std::string trusted_pem() const;
  /// For the sandbox's side, as `host`.
  Owned<SSL> serve_as(const std::string& host);

 private:
  Owned<X509> issue(const std::string& host) const;

  Owned<EVP_PKEY> key_;
  Owned<EVP_PKEY> servers_key_;
  Owned<X509> own_{nullptr, X509_free};
  std::mutex mutex_;
  std::map<std::string, Owned<SSL_CTX>> servers_;
};

/// For the real server's side. The handshake fails unless the system's authorities vouch for `host`.
Owned<SSL> client_of(const std::string& host);

}  // namespace tenon::network
