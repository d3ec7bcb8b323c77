// The setting `secrets`: where each value comes from, and which hosts may get it.
#pragma once

#include <map>

#include "tenon/codec.hpp"

namespace tenon::secrets {

struct Source {
  std::optional<std::string> env;
  std::optional<Json> command;
  std::optional<std::string> file;
  std::vector<std::string> hosts;
  static constexpr auto fields = tenon::fields(field("env", &Source::env), field("command", &Source::command),
                                               field("file", &Source::file), field("hosts", &Source::hosts));
};

using Sources = std::map<std::string, Source>;

}  // namespace tenon::secrets
