// Who makes a call, and whom a contribution is for.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenon/codec.hpp"

namespace tenon {

/// Whom a verb or a fragment is for. A caller is `agent` or `staff`.
enum class Audience : std::uint8_t { agent, staff, all };
constexpr auto names_of(Audience /*any*/) {
  return std::array{"agent", "staff", "all"};
}

/// A `customer` tool has an effect that a customer sees, so a coaching run does not get it.
enum class ToolAudience : std::uint8_t { internal, customer };
constexpr auto names_of(ToolAudience /*any*/) {
  return std::array{"internal", "customer"};
}

/// Whether a run answers a conversation or stands alone. A caller in `both` is not narrowed yet.
enum class Lane : std::uint8_t { conversation, standalone, both };
constexpr auto names_of(Lane /*any*/) {
  return std::array{"conversation", "standalone", "both"};
}

/// What a confined module may reach. Paths are absolute, hold no link, and cover all below them.
struct Permissions {
  std::vector<std::string> read;  ///< It includes what may be written.
  std::vector<std::string> write;
  bool network = false;
  std::vector<std::string> environment;
  /// Without `network`, all that it may reach: HOST, HOST:PORT or *.DOMAIN.
  std::vector<std::string> hosts{};
  /// The user's secrets that it may use, each with the hosts that its manifest names.
  std::map<std::string, std::vector<std::string>> secrets{};

  static constexpr auto fields = tenon::fields(
      field("read", &Permissions::read), field("write", &Permissions::write),
      field("network", &Permissions::network), field("environment", &Permissions::environment),
      field("hosts", &Permissions::hosts).defaulted(), field("secrets", &Permissions::secrets).defaulted());
};

struct Caller {
  Audience audience = Audience::agent;
  Lane lane = Lane::both;
  bool customer_facing = true;
  bool assume_yes = false;
  std::string transport;
  std::optional<Json> identity;
  std::optional<Permissions> permissions;

  static constexpr auto fields = tenon::fields(
      field("audience", &Caller::audience), field("lane", &Caller::lane),
      field("customerFacing", &Caller::customer_facing, "Whether it may use customer tools"),
      field("assumeYes", &Caller::assume_yes, "Whether every approval is answered with yes"),
      field("transport", &Caller::transport, "How the call arrived, such as terminal or sandbox"),
      field("identity", &Caller::identity, "Who signed in"),
      field("permissions", &Caller::permissions,
            "Set beneath a confined module: all that the call may reach"));
};

/// Derives the caller of a nested call. What is left out stays. To widen a right is `forbidden`, and
/// `identity` takes the manifest's permission `assertIdentity`.
struct Narrowing {
  std::optional<Audience> audience;
  std::optional<Lane> lane;
  std::optional<bool> customer_facing;
  std::optional<bool> assume_yes;
  std::optional<std::string> transport;
  std::optional<Json> identity;

  static constexpr auto fields = tenon::fields(
      field("audience", &Narrowing::audience), field("lane", &Narrowing::lane),
      field("customerFacing", &Narrowing::customer_facing), field("assumeYes", &Narrowing::assume_yes),
      field("transport", &Narrowing::transport), field("identity", &Narrowing::identity));
};

struct CallOptions {
  std::optional<std::string> module;
  std::optional<std::uint32_t> timeout_ms;
  std::optional<Narrowing> caller;
  std::optional<Json> context;

  static constexpr auto fields =
      tenon::fields(field("module", &CallOptions::module, "Whose contribution, where several have that name"),
                    field("timeoutMs", &CallOptions::timeout_ms, "Shortens the deadline"),
                    field("caller", &CallOptions::caller),
                    field("context", &CallOptions::context, "A JSON merge patch on the run context"));

  bool empty() const { return !module && !timeout_ms && !caller && !context; }
};

struct CallInfo {
  Caller caller;
  Json context;
  std::string trace_id;
  std::optional<std::uint64_t> remaining_ms;
  std::optional<std::string> from;
  bool from_confined = false;

  static constexpr auto fields = tenon::fields(
      field("caller", &CallInfo::caller), field("context", &CallInfo::context, "The run context"),
      field("traceId", &CallInfo::trace_id, "32 hexadecimal digits that a call shares with all beneath it"),
      field("remainingMs", &CallInfo::remaining_ms, "Time until the deadline"),
      field("from", &CallInfo::from, "The module that made this call"),
      field("fromConfined", &CallInfo::from_confined, "That module is confined"));
};

}  // namespace tenon
