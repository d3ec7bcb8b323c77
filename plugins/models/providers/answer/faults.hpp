// What a server's complaint means for the caller.
#pragma once

#include <ctime>

#include "lenient.hpp"
#include "tenon/contracts/http.hpp"

namespace tenon::providers {

Failure transient_failure(std::string message);

/// An error inside a response with the status 200. One that does not say its kind gets `otherwise`.
Failure failure_in_body(const Json& body, Fault otherwise);

/// A response with any other status.
Failure failure_of_response(const http::Head& head, std::string_view body, std::time_t now);

}  // namespace tenon::providers
