#include "apis/api.hpp"

namespace tenon::providers {

std::string url_beneath(std::string_view base_url, std::string_view path, std::string_view version) {
  base_url = trim(base_url);
  const auto query = base_url.substr(std::min(base_url.find('?'), base_url.size()));
  auto base = trim(base_url.substr(0, base_url.size() - query.size()), "/");
  if (base.ends_with(path)) base.remove_suffix(path.size());
  const auto segments = split(base, '/');
  const auto folders = std::span(segments).subspan(std::min<std::size_t>(segments.size(), 3));
  const bool versioned =
      std::ranges::any_of(folders, [](std::string_view it) { return it.starts_with("v1"); });
  std::string url = concat(base, versioned ? "" : version, path);
  if (!query.empty()) url += concat(contains(path, "?") ? '&' : '?', query.substr(1));
  return url;
}

Message images_after(const Message& results) {
  Message shown;
  for (const Part& part : results.parts) {
    if (part.type != PartType::image) continue;
    shown.parts.push_back({.text = concat("This image is part of the result of the tool ",
                                          part.name.value_or("call"), ", and not the user's words.")});
    shown.parts.push_back(part);
  }
  return shown;
}

}  // namespace tenon::providers
