// Resolves a URI reference against its base, by RFC 3986, and reads the pointer in its fragment.
#pragma once

#include "tenon/support/text.hpp"

namespace tenon {
namespace detail {

/// Each part keeps its delimiters, so that an absent part differs from an empty one.
struct UriParts {
  std::string_view scheme;
  std::string_view authority;
  std::string_view path;
  std::string_view query;
};

inline UriParts split_uri(std::string_view uri) {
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

inline std::string without_dot_segments(std::string_view path) {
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

}  // namespace detail

/// Neither has a fragment.
inline std::string resolve_reference(std::string_view base, std::string_view reference) {
  if (reference.empty()) return std::string(base);
  const auto from = detail::split_uri(base);
  auto to = detail::split_uri(reference);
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
  return concat(lower_case(to.scheme), to.authority, detail::without_dot_segments(path), to.query);
}

/// The keys and indexes that a JSON pointer (RFC 6901) is made of.
inline std::vector<std::string> pointer_tokens(std::string_view pointer) {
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

}  // namespace tenon
