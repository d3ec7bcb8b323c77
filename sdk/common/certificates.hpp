// Where the system keeps the certificate authorities that it trusts. A library that a package carries knows
// only the place that they have on Debian.
#pragma once

#include "common/environment.hpp"

namespace tenon {

/// SSL_CERT_FILE, or else the system's file. Empty if it has none.
inline std::string authorities_file() {
  if (std::string named = environment_variable("SSL_CERT_FILE"); !named.empty()) return named;
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt",  // Debian, Ubuntu, Arch, NixOS
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, RHEL
                           "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem",  // openSUSE
                           "/etc/ssl/cert.pem"}) {
    if (::access(file, R_OK) == 0) return file;
  }
  return {};
}

}  // namespace tenon
