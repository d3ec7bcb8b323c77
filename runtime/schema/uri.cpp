#include "schema/uri.hpp"

#include <algorithm>

#include "tenon/support/url.hpp"

namespace tenon::schema {
namespace {

/// Each part keeps its delimiters, so that an absent part differs from an empty one.
struct UriParts {
  std::string_view scheme;
  std::string_view authority;
  std::string_view path;
  std::string_view query;
};

UriParts split_uri(std::string_view uri) {
  const auto take = [&](std::size_t size) {
    const auto part = uri.substr(0, size);
    uri.remove_prefix(part.size());
    return part;
  };
  UriParts parts;
  const auto colon = uri.find_first_of(":/?");
  if (colon != std::string_view::npos && uri[colon] == ':') parts.scheme = take(colon + 1);
  if (uri.starts_with("//")) parts.authority = take(uri.find_first_of("/?", 2));
  parts.path = take(uri.find('?'));
  parts.query = uri;
  return parts;
}

std::string without_dot_segments(std::string_view path) {
  const auto segments = split(path, '/');
  const std::size_t root = path.starts_with('/') ? 1 : 0;
  std::vector<std::string_view> kept;
  for (const auto segment : segments) {
    if (segment == ".." && kept.size() > root) kept.pop_back();
    if (segment != "." && segment != "..") kept.push_back(segment);
  }
  if (segments.back() == "." || segments.back() == "..") kept.emplace_back();
  return join(kept, "/");
}

}  // namespace

Address resolve_uri(std::string_view base, std::string_view reference) {
  const auto hash = std::min(reference.find('#'), reference.size());
  std::string fragment = url::decode_leniently(reference.substr(std::min(hash + 1, reference.size())));
  if (hash == 0) return {std::string(base), std::move(fragment)};

  const UriParts from = split_uri(base);
  UriParts to = split_uri(reference.substr(0, hash));
  std::string path(to.path);
  if (to.scheme.empty() && to.authority.empty()) {
    to.authority = from.authority;
    if (path.empty()) {
      path = from.path;
    } else if (!path.starts_with('/')) {
      const bool bare_host = !from.authority.empty() && from.path.empty();
      path.insert(0, bare_host ? "/" : from.path.substr(0, from.path.rfind('/') + 1));
    }
  }
  if (to.scheme.empty()) to.scheme = from.scheme;
  return {concat(lower_case(to.scheme), to.authority, without_dot_segments(path), to.query),
          std::move(fragment)};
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
