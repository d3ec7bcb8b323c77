#include "schema/uri.hpp"

#include <algorithm>

#include "common/uri_reference.hpp"
#include "tenon/support/url.hpp"

namespace tenon::schema {

Address resolve_uri(std::string_view base, std::string_view reference) {
  const auto hash = std::min(reference.find('#'), reference.size());
  return {resolve_reference(base, reference.substr(0, hash)),
          url::decode_leniently(reference.substr(std::min(hash + 1, reference.size())))};
}

std::vector<std::string> pointer_tokens(std::string_view pointer) {
  std::vector<std::string> tokens;
  for (std::size_t i = 0; i < pointer.size(); ++i) {
    if (pointer[i] == '/' || tokens.empty()) tokens.emplace_back();
    if (pointer[i] == '/') continue;
    const auto pair = pointer.substr(i, 2);
    if (pair == "~0" || pair == "~1") {
      tokens.back() += pointer[++i] == '0' ? '~' : '/';
    } else {
      tokens.back() += pointer[i];
    }
  }
  return tokens;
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
