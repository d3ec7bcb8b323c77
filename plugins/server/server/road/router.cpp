#include "road/router.hpp"

#include "tenon/support/encoding.hpp"
#include "tenon/support/url.hpp"

namespace tenon::server {

Result<> Router::add(Endpoint endpoint) {
  const auto label = concat("the route '", endpoint.name, "' of module '", endpoint.module, "'");
  const auto misnamed = fail(Code::validation, concat(label, " has a wrong name"),
                             "Name it like \"GET /notes/{id}\" or \"PUT /files/{path...}\".");
  const auto words = split(endpoint.name, ' ');
  if (words.size() != 2 || !has(std::array{"GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}, words[0]) ||
      !words[1].starts_with('/')) {
    return misnamed;
  }
  Pattern pattern{std::string(words[0])};
  for (auto segment : split(words[1].substr(1), '/')) {
    if (has(pattern.takes, Takes::rest)) return misnamed;
    auto takes = Takes::itself;
    if (segment.size() > 2 && segment.starts_with('{') && segment.ends_with('}')) {
      takes = segment.ends_with("...}") ? Takes::rest : Takes::one;
      segment = segment.substr(1, segment.size() - (takes == Takes::rest ? 5 : 2));
    }
    if (url::encode(segment) != segment) return misnamed;
    pattern.takes.push_back(takes);
    pattern.texts.emplace_back(segment);
  }
  for (const Pattern& other : patterns_) {
    if (!pattern.same_as(other)) continue;
    return fail(Code::conflict, concat(label, " is also one of module '", other.endpoint.module, "'"),
                "Rename it, or switch one of the two off with modules.disabled.");
  }
  pattern.endpoint = std::move(endpoint);
  const auto place = std::ranges::upper_bound(patterns_, pattern.takes, {}, &Pattern::takes);
  patterns_.insert(place, std::move(pattern));
  return {};
}

bool Router::Pattern::same_as(const Pattern& other) const {
  if (method != other.method || takes != other.takes) return false;
  for (std::size_t i = 0; i < takes.size(); ++i) {
    if (takes[i] == Takes::itself && texts[i] != other.texts[i]) return false;
  }
  return true;
}

std::optional<Texts> Router::Pattern::match(std::span<const std::string> segments) const {
  if (takes.back() == Takes::rest ? segments.size() < takes.size() : segments.size() != takes.size())
    return {};
  Texts params;
  for (std::size_t i = 0; i < takes.size(); ++i) {
    if (takes[i] == Takes::itself && segments[i] != texts[i]) return {};
    if (takes[i] == Takes::one && segments[i].empty()) return {};
    if (takes[i] == Takes::one) params[texts[i]] = segments[i];
    if (takes[i] == Takes::rest) params[texts[i]] = join(segments.subspan(i), "/");
  }
  return params;
}

Match Router::match(std::string_view method, std::span<const std::string> segments) const {
  Match found;
  for (const Pattern& pattern : patterns_) {
    auto params = pattern.match(segments);
    if (!params) continue;
    if (pattern.method == (method == "HEAD" ? "GET" : method)) return {&pattern.endpoint, std::move(*params)};
    if (!has(found.methods, pattern.method)) found.methods.push_back(pattern.method);
  }
  return found;
}

Result<std::vector<std::string>> segments_of(std::string_view path) {
  const auto refusal = [] {
    return fail(Code::validation, "the request's path is not valid",
                "Start it with /, percent-encode UTF-8, and leave out . and .. segments.");
  };
  if (!path.starts_with('/')) return refusal();
  std::vector<std::string> segments;
  for (const auto written : split(path.substr(1), '/')) {
    auto segment = url::decode(written);
    if (!segment || !is_utf8(*segment) || contains(*segment, {"\0", 1})) return refusal();
    // An encoded slash must not bring a step upward into a {rest...}.
    for (const auto part : split(*segment, '/')) {
      if (part == "." || part == "..") return refusal();
    }
    segments.push_back(std::move(*segment));
  }
  return segments;
}

}  // namespace tenon::server
