// Reading git's configuration. Each decision needs it, and starting git takes longer than a whole call.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::workspace {

struct GitSetting {
  std::string key;  ///< "section.name" in lower case, without the subsection.
  std::string value;
};

std::vector<GitSetting> parse_git_config(std::string_view text);

}  // namespace tenon::workspace
