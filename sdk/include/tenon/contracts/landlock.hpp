// The gate for a process that Landlock confines, where there are no user namespaces.
//
// Such a process shares the machine's mounts and network. So its gate also keeps to what it may see, makes
// the changes of modes and times, which Landlock does not judge, and leads its connections to the broker.
#pragma once

#include "tenon/contracts/path_rules.hpp"
#include "tenon/link.hpp"

namespace tenon::landlock {

/// Of the entries at and above a path, the nearest decides. With none, the path is hidden.
struct View {
  std::vector<std::string> readable;
  std::vector<std::string> writable;
  std::vector<std::string> hidden;
  static constexpr auto fields =
      tenon::fields(field("readable", &View::readable, "Absolute and without links, as are the others"),
                    field("writable", &View::writable, "Past the gate"), field("hidden", &View::hidden));
};

struct Confined {
  host::GatedWorker process;
  View view;
  bool network = false;
  int broker = -1;
  std::vector<std::uint16_t> ports;
  static constexpr auto fields =
      tenon::fields(field("process", &Confined::process), field("view", &Confined::view),
                    field("network", &Confined::network, "It has all of the network"),
                    field("broker", &Confined::broker, "The inner end of its link, or -1. It is copied"),
                    field("ports", &Confined::ports, "Of this machine, which it reaches through the broker"));
};

/// It works as host::worker_gate_kind does.
inline constexpr Service<Confined, void> attend{"workspace.attendLandlocked",
                                                "Serves the gate of a process that Landlock confines"};
/// The same, as a kind through which the host has a worker attended.
inline constexpr std::string_view worker_gate_kind = "landlockGate";

}  // namespace tenon::landlock
