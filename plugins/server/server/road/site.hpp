// What all requests to one listener share.
#pragma once

#include "metrics.hpp"
#include "road/pool.hpp"
#include "road/rates.hpp"
#include "road/stations.hpp"

namespace tenon::server {

struct Site {
  Site(Call& listening, Settings given_settings, Stations given_stations)
      : call(listening), settings(std::move(given_settings)), stations(std::move(given_stations)) {}

  /// All others are made beneath it.
  Call& call;
  const Settings settings;
  const Stations stations;
  Metrics& metrics = call.state<Metrics>();
  Rates rates{settings.limits};
  Pool handlers{settings.limits.handlers};
  /// For the routes that watch or free the handlers.
  Pool brief_handlers{settings.limits.handlers};
  /// A cancellation runs others' code, and must not queue behind the handlers that it is meant to free.
  Pool cancellations{settings.limits.handlers};
};

}  // namespace tenon::server
