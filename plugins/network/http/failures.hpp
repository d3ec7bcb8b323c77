// libcurl's failures, as errors with a cause and a fix.
#pragma once

#include "address.hpp"

namespace tenon::http {

/// `detail` is libcurl's own text. It may quote a proxy's password, so it is only shown for TLS.
Error explain_failure(CURL* transfer, CURLcode code, const Address& address, std::string_view detail);

}  // namespace tenon::http
