// For a module that is a door: it serves a caller who is somewhere else, such as an MCP client.
#pragma once

#include <string>
#include <vector>

#include "tenon/link.hpp"

namespace tenon::host {

/// In the run context, under `offer_key`. Beneath it, listings, AGENTS.md and host.command know only the
/// named modules' contributions of these kinds, and the host's own. Guards still apply, and a module may
/// still call what it knows by name. A nested call can only narrow it.
struct Offer {
  std::vector<std::string> modules;
  std::vector<std::string> kinds;
  static constexpr auto fields =
      tenon::fields(field("modules", &Offer::modules), field("kinds", &Offer::kinds));
};

inline constexpr std::string_view offer_key = "offer";

struct VerbInput {
  Json schema;
  Json input;
  bool write = false;
  std::optional<std::string> verb;
  static constexpr auto fields =
      tenon::fields(field("schema", &VerbInput::schema).defaulted(), field("input", &VerbInput::input),
                    field("write", &VerbInput::write, "The verb is not read-only"),
                    field("verb", &VerbInput::verb, "Its name, in place of `schema` and `write`"));
};

/// A verb trusts its path arguments. This gives the input with each one replaced by the direct caller's
/// answer to the question "resolvePath", as host.command does.
inline constexpr Service<VerbInput, Json> resolve_paths{"host.resolvePaths",
                                                        "Puts a verb's path arguments to the caller's rules"};

}  // namespace tenon::host
