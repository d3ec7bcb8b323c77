// The parts of one host.
#pragma once

#include <optional>

#include "boot/booter.hpp"
#include "boot/reloader.hpp"
#include "builtin/builtins.hpp"
#include "catalog/catalog.hpp"
#include "catalog/registry.hpp"
#include "dispatch/dispatcher.hpp"
#include "host/log.hpp"
#include "settings/settings.hpp"

namespace tenon::runtime {

struct Core {
  Core(Environment given_environment, Places given_places, Settings given_settings, Checking checking);

  /// The start of every module's setup: a JSON object without its closing brace.
  const std::string& common_setup() const;

  const Environment environment;
  const Places places;
  Settings settings;
  Log log;
  Builtins builtins;
  Catalog catalog;
  std::optional<Registry> registry;
  Booter booter;
  Reloader reloader;
  Dispatcher dispatcher;

 private:
  mutable std::once_flag setup_made_;
  mutable std::string setup_;
};

}  // namespace tenon::runtime
