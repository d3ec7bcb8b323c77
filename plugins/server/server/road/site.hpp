// What all requests to one listener share.
#pragma once

#include "common/thread_pool.hpp"
#include "metrics.hpp"
#include "road/rates.hpp"
#include "road/stations.hpp"
#include "settings.hpp"

namespace tenon::server {

struct Site {
  Site(Call& listening, Settings given_settings, const Listening& wanted)
      : call(listening), settings(std::move(given_settings)), stations(listening, wanted) {}

  /// All others are made beneath it.
  Call& call;
  const Settings settings;
  LiveStations stations;
  Metrics& metrics = call.state<Metrics>();
  Rates rates{settings.limits};
  ThreadPool handlers{{.most_threads = settings.limits.handlers, .grows_on_stalls = true}};
  /// For the routes that watch or free the handlers.
  ThreadPool brief_handlers{{.most_threads = settings.limits.handlers, .grows_on_stalls = true}};
  /// A cancellation runs others' code, and must not queue behind the handlers that it is meant to free.
  ThreadPool cancellations{{.most_threads = settings.limits.handlers, .grows_on_stalls = true}};
};

}  // namespace tenon::server
