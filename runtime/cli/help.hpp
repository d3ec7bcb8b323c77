// Help texts. They come from manifests alone.
#pragma once

#include "cli/render.hpp"
#include "kernel/catalog/registry.hpp"

namespace tenon::runtime {

/// Lists `verbs`, which all start with `group` unless that is empty. With `privileged` it shows all the
/// global flags, else only --json.
std::string overview_help(std::vector<const Entry*> verbs, std::string_view group, bool privileged,
                          Style style);

std::string verb_help(const Json& descriptor, Style style);

/// The first line of a description.
std::string_view headline(std::string_view description);

/// For `tenon` alone: the verbs whose descriptors have a `priority` below 100.
std::string welcome(std::vector<const Entry*> verbs, Style style);

}  // namespace tenon::runtime
