// The contributions that one listener calls. They are read once, at its start.
#pragma once

#include "road/router.hpp"

namespace tenon::server {

struct Checkpoint : Station {
  Middleware rules;

  bool covers(std::span<const std::string> segments) const;
};

struct Stations {
  Router router;
  /// In the order in which they run.
  std::vector<Checkpoint> middleware;
  std::vector<Station> auth_adapters;
  bool anonymous = false;
  std::optional<std::string> own_key;
};

Result<Stations> gather_stations(const Call& call, const Listening& wanted);

}  // namespace tenon::server
