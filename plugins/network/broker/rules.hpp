// Whether a host may be reached. It does no I/O.
#pragma once

#include "common/addresses.hpp"
#include "tenon/contracts/network.hpp"

namespace tenon::network {

/// HOST, HOST:PORT or *.DOMAIN, and where that was said.
struct Entry {
  std::string text;
  std::string origin;
};

struct Lists {
  std::vector<Entry> allow;
  std::vector<Entry> deny;
};

/// Whose connection it is.
struct Subject {
  /// A module's own hosts, which take the place of the allowed ones.
  std::optional<std::vector<std::string>> hosts;
  std::vector<Registry> registries;
  /// With `hosts`: its owner decides on other public ones.
  bool asks = false;
};

struct Ruling : policy::Part {
  std::string hint;
  /// The user has said that it is theirs, so its address need not be public.
  bool may_be_private = false;
  /// The package manager whose registry it is, or "".
  std::string registry_of;
};

/// How questions, notes and the lists name it: without the port where that is the web's.
std::string name_of(const Destination& to);

/// What the lists alone say.
policy::Part listing_of(const Destination& to, const Lists& lists);
/// By its name.
Ruling rule_on(const Destination& to, const Lists& lists, const Subject& subject);
/// Those of its addresses that may be used. It fails if there is none.
Result<std::vector<Ip>> usable_addresses(const Destination& to, std::vector<Ip> addresses,
                                         const Ruling& ruling, const Lists& lists, const Subject& subject);

}  // namespace tenon::network
