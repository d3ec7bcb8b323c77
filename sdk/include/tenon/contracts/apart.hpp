// The `sandbox` module, for somebody else's program: a plugin's server or hook, or a package manager.
//
// It sees the system's programs and the user's toolchains, and otherwise only what it is given here. None of
// the hosts, secrets and caches of the agent's shell are its own.
#pragma once

#include "tenon/contracts/network.hpp"
#include "tenon/contracts/workspace/sessions.hpp"

namespace tenon::sandbox {

struct Apart {
  std::string name;
  std::vector<std::string> arguments;
  std::string folder = "/tmp";
  std::map<std::string, std::string> environment{};
  std::vector<std::string> readable{};
  std::vector<std::string> writable{};
  std::string home{};
  workspace::Places granted{};
  std::vector<std::string> hosts{};
  network::SecretHosts secrets{};
  bool registries = false;
  std::uint32_t timeout_ms = 0;
  std::vector<int> streams{};
  std::int64_t process = 0;

  static constexpr auto fields = tenon::fields(
      field("name", &Apart::name, "Whose it is, for the audit"),
      field("arguments", &Apart::arguments).not_empty(), field("folder", &Apart::folder).defaulted(),
      field("environment", &Apart::environment).defaulted(),
      field("readable", &Apart::readable, "Its own files, by absolute paths").defaulted(),
      field("writable", &Apart::writable).defaulted(),
      field("home", &Apart::home, "The folder behind HOME. Without one, HOME is in memory").defaulted(),
      field("granted", &Apart::granted, "The user's files, for which the path rules hold as for an agent")
          .defaulted(),
      field("hosts", &Apart::hosts, "It reaches these unasked").defaulted(),
      field("secrets", &Apart::secrets, "It gets their stand-ins, for these hosts").defaulted(),
      field("registries", &Apart::registries, "It also reaches those of the user's package managers"),
      field("timeoutMs", &Apart::timeout_ms, "With 0 it runs until the call is cancelled").defaulted(),
      field("streams", &Apart::streams, "Descriptors for stdin, stdout and stderr").defaulted(),
      field("process", &Apart::process, "Whose descriptors those are. It must be the host").defaulted());
};

struct Departure {
  int status = 0;
  bool timed_out = false;
  std::string out;
  std::string err;
  bool cut = false;
  static constexpr auto fields = tenon::fields(
      field("status", &Departure::status), field("timedOut", &Departure::timed_out),
      field("out", &Departure::out, "Without `streams`, its first MiB"), field("err", &Departure::err),
      field("cut", &Departure::cut, "It printed more than `out` holds"));
};

/// The question {"type": "hostNeeded", "host"} goes to the caller, and `true` lets the program reach that
/// host.
inline constexpr std::string_view host_needed = "hostNeeded";

/// Without `streams`, the request's bytes are stdin. Each refusal is an event {"type": "refused", "message"}.
inline constexpr Service<Apart, Departure> run_apart{"sandbox.runApart",
                                                     "Runs a program that is not the agent's"};

}  // namespace tenon::sandbox
