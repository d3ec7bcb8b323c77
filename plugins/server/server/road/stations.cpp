#include "road/stations.hpp"

#include "common/draining.hpp"

namespace tenon::server {
namespace {

/// A listing leaves out what is only for the other audience.
Result<std::vector<Json>> for_any_audience(const Call& call, std::string_view kind) {
  TENON_TRY(all, call.use(host::contributions, {std::string(kind)}));
  TENON_TRY(agents,
            call.use(host::contributions, {std::string(kind)}, {.caller = Narrowing{Audience::agent}}));
  for (Json& descriptor : agents) {
    if (!has(all, descriptor)) all.push_back(std::move(descriptor));
  }
  return std::move(all);
}

Station station_of(const Json& descriptor) {
  return {std::string(text_of(descriptor, "module")), std::string(text_of(descriptor, "name"))};
}

template <class Rules>
Result<Rules> rules_of(const Json& descriptor) {
  auto rules = decode<Rules>(descriptor);
  if (rules) return rules;
  return fail(Code::validation,
              concat("the ", text_of(descriptor, "kind"), " '", text_of(descriptor, "name"), "' of module '",
                     text_of(descriptor, "module"), "': ", rules.error().message),
              "Report this to its author, or switch it off with modules.disabled.");
}

/// A route with "fallback" in its descriptor leaves its path to any other that matches it.
bool gives_way(const Json& descriptor, const Router& router) {
  const auto words = split(text_of(descriptor, "name"), ' ');
  const auto segments = segments_of(words.back());
  return is_true(descriptor, "fallback") && segments &&
         router.match(words.front(), *segments).endpoint != nullptr;
}

Result<Stations> gather_stations(const Call& call, const Listening& wanted) {
  Stations stations{.anonymous = wanted.anonymous, .own_key = wanted.key};
  TENON_TRY(routes, for_any_audience(call, route_kind));
  const auto is_fallback = [](const Json& it) { return is_true(it, "fallback"); };
  std::vector<Json> in_turn;
  std::ranges::remove_copy_if(routes, std::back_inserter(in_turn), is_fallback);
  std::ranges::copy_if(routes, std::back_inserter(in_turn), is_fallback);
  for (const Json& descriptor : in_turn) {
    if (gives_way(descriptor, stations.router)) continue;
    Station station = station_of(descriptor);
    if (wanted.modules.empty() ? is_true(descriptor, "unlisted") : !has(wanted.modules, station.module))
      continue;
    TENON_TRY(rules, rules_of<Route>(descriptor));
    TENON_CHECK(stations.router.add({std::move(station), std::move(rules)}));
  }

  TENON_TRY(middleware, for_any_audience(call, middleware_kind));
  for (const Json& descriptor : middleware) {
    TENON_TRY(rules, rules_of<Middleware>(descriptor));
    const auto place = std::ranges::upper_bound(stations.middleware, rules.priority, {},
                                                [](const Checkpoint& it) { return it.rules.priority; });
    stations.middleware.insert(place, {station_of(descriptor), std::move(rules)});
  }

  TENON_TRY(listeners, for_any_audience(call, drain_kind));
  for (const Json& descriptor : listeners) {
    if (Station station = station_of(descriptor);
        wanted.modules.empty() || has(wanted.modules, station.module))
      stations.drain_listeners.push_back(std::move(station));
  }

  if (wanted.anonymous) return stations;
  TENON_TRY(adapters, for_any_audience(call, auth_adapter_kind));
  for (const Json& descriptor : adapters) stations.auth_adapters.push_back(station_of(descriptor));
  return stations;
}

}  // namespace

bool Checkpoint::covers(std::span<const std::string> segments) const {
  const auto prefix = trim(rules.prefix, "/");
  return prefix.empty() || concat(join(segments, "/"), '/').starts_with(concat(prefix, '/'));
}

Result<> LiveStations::update() {
  TENON_TRY(revision, call_.use(host::revision));
  const std::scoped_lock lock(mutex_);
  if (std::exchange(revision_, revision) == revision) return {};
  TENON_TRY(fresh, gather_stations(call_, wanted_));
  stations_ = std::make_shared<const Stations>(std::move(fresh));
  return {};
}

std::shared_ptr<const Stations> LiveStations::current() {
  if (const auto updated = update(); !updated && !call_.cancelled())
    call_.log_warning("the routes stay as they were: ", updated.error().message, ". ", updated.error().hint);
  const std::scoped_lock lock(mutex_);
  return stations_;
}

}  // namespace tenon::server
