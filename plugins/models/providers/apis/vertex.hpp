// What Gemini and Claude share on Google's Vertex AI.
#pragma once

#include "common/replacing.hpp"
#include "lenient.hpp"

namespace tenon::providers {

inline constexpr std::string_view vertex_token_command = "gcloud auth application-default print-access-token";

/// Three locations have a host that does not follow the regions' pattern.
inline std::string with_vertex_host(std::string_view base_url) {
  std::string url =
      replace_all(base_url, "//global-aiplatform.googleapis.com", "//aiplatform.googleapis.com");
  for (const std::string_view area : {"us", "eu"}) {
    url = replace_all(url, concat("//", area, "-aiplatform.googleapis.com"),
                      concat("//aiplatform.", area, ".rep.googleapis.com"));
  }
  return url;
}

}  // namespace tenon::providers
