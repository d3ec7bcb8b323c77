// The small host: it knows the modules, boots them when they are needed, and takes each call along one road.
#pragma once

#include "kernel/agents_md/gather.hpp"
#include "kernel/boot/library_loader.hpp"
#include "kernel/dispatch/dispatcher.hpp"

namespace tenon::runtime {

/// It owns the parts, and hands each the others that it needs. No part knows this struct.
struct Kernel {
  /// `own` is the module of the program around the kernel, which adds its loader. It must outlive the kernel.
  Kernel(Environment given_environment, Places given_places, Settings given_settings, const Installed& own,
         Registry::DescribeOwn describe_own, Checking checking);

  /// Switches modules on and off, and enters their contributions. Call it once, before any call.
  Result<> select(const std::string& profile);
  /// Cancels open calls, and shuts the modules down. Returns false if a handler is stuck. Its module and what
  /// that needs then stay alive.
  bool shut_down();

  const Environment environment;
  const Places places;
  Settings settings;
  Log log;
  Catalog catalog;
  Registry registry;
  Setups setups{places, settings};
  HeldPermissions permissions{places};
  LibraryLoader libraries{setups, places.cache / "index/libraries"};
  Booter booter{catalog, registry, settings, log, [this](Running& it) { return dispatcher.open_door(it); }};
  AgentsMdWriter agents_md{places, catalog, registry, booter, log, settings.own()};
  Dispatcher dispatcher{registry, booter, permissions, settings.own(), log};
};

}  // namespace tenon::runtime
