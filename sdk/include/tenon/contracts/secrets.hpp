// The `tenon-secrets` module: keys that a command or a confined module uses without ever holding them.
#pragma once

#include "tenon/contracts/network.hpp"

namespace tenon::secrets {

inline constexpr std::string_view stand_in_start = "tenon-secret-";

/// What to put into a header in place of the secret. It becomes the value on the way to the secret's hosts,
/// and is worth nothing elsewhere. A confined process also finds it in the variable of that name.
inline std::string stand_in(std::string_view name) {
  return concat(stand_in_start, name, "-stand-in");
}

inline constexpr Service<Nothing, network::SecretHosts> list{"tenon-secrets.list",
                                                             "The secrets' names and hosts"};

struct Wanted {
  network::Destination to;
  bool secure = false;
  std::optional<network::SecretHosts> within;
  static constexpr auto fields = tenon::fields(
      field("to", &Wanted::to), field("secure", &Wanted::secure, "They would travel under TLS"),
      field("within", &Wanted::within, "A module's own secrets and hosts, which must match too"));
};

/// Gives the value for each name. It is closed to confined modules, and the host masks these values from then
/// on.
inline constexpr Service<Wanted, std::map<std::string, std::string>> values{
    "tenon-secrets.values", "The secrets that a host may get"};

}  // namespace tenon::secrets
