// The contributions that one listener calls.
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
  /// Of the modules whose routes it serves.
  std::vector<Station> drain_listeners;
  bool anonymous = false;
  std::optional<std::string> own_key;
};

/// Follows the host's modules. Any thread may use it.
class LiveStations {
 public:
  LiveStations(const Call& listening, Listening wanted) : call_(listening), wanted_(std::move(wanted)) {}

  /// Reads them again if the modules have changed. After an error the last ones stay.
  Result<> update();
  std::shared_ptr<const Stations> current();

 private:
  const Call& call_;
  const Listening wanted_;
  std::mutex mutex_;
  std::optional<std::uint64_t> revision_;
  std::shared_ptr<const Stations> stations_;
};

}  // namespace tenon::server
