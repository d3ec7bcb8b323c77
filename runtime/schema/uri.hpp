// URI references (RFC 3986) and JSON pointers (RFC 6901), as text alone.
#pragma once

#include <string>
#include <string_view>

#include "common/uri_reference.hpp"

namespace tenon::schema {

struct Address {
  std::string uri;       ///< Without the fragment.
  std::string fragment;  ///< With its percent escapes decoded.
};

Address resolve_uri(std::string_view base, std::string_view reference);

void append_token(std::string& pointer, std::string_view token);

}  // namespace tenon::schema
