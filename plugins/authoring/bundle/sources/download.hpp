#pragma once

#include "sources/location.hpp"
#include "tenon/call.hpp"

namespace tenon::bundle {

/// Without its user, password and query, which may be secrets.
std::string shown_url(const std::string& url);

/// To a file that has no name.
Result<Descriptor> download(const Call& call, const std::string& url);

}  // namespace tenon::bundle
