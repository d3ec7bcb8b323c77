#include "schema/uri.hpp"

#include <algorithm>

#include "tenon/support/url.hpp"

namespace tenon::schema {

Address resolve_uri(std::string_view base, std::string_view reference) {
  const auto hash = std::min(reference.find('#'), reference.size());
  return {resolve_reference(base, reference.substr(0, hash)),
          url::decode_leniently(reference.substr(std::min(hash + 1, reference.size())))};
}

void append_token(std::string& pointer, std::string_view token) {
  pointer += '/';
  for (const char letter : token) {
    if (letter == '~' || letter == '/') {
      pointer += letter == '~' ? "~0" : "~1";
    } else {
      pointer += letter;
    }
  }
}

}  // namespace tenon::schema
