// One part of the settings, merged from the layers by the rules in its schema. No I/O.
#pragma once

#include <map>
#include <set>
#include <span>

#include "kernel/settings/layers.hpp"

namespace tenon::runtime {

/// A dotted path that the host or a module reads.
struct Claim {
  std::string path;
  const Json* schema;
};

struct Source {
  const Layer* layer = nullptr;  ///< Null for a default.
  std::string pointer;           ///< Within the layer, where a list's item may have another number.

  std::string place() const { return layer == nullptr ? "default" : layer->place_of(pointer); }
};

/// An unknown key, which was probably meant to be another.
struct Stray {
  const Layer* layer;
  std::string pointer;
  std::string meant;  ///< A dotted path.
};

/// What a merge passed over.
struct Remarks {
  std::vector<Stray> strays;
  std::set<std::string> warnings;
  std::map<const Layer*, std::set<std::string>> untrusted_paths;
};

struct Section {
  Json value;  ///< Null where nothing is set and there is no default.
  /// By JSON pointer from the top of the settings.
  std::map<std::string, Source> sources;
};

std::string pointer_to(std::string_view dotted_path);

/// Null where the path is absent.
const Json& value_at(const Json& values, std::string_view dotted_path);

/// The schema of an object's member, or null.
const Json& member_schema(const Json& schema, const std::string& key);

/// Whether the schema is that of a rule: a value with which an untrusted file can only restrict.
bool is_rule(const Json& schema);

/// Objects merge, and other values replace. In the schema, `"x-merge": "add"` joins lists instead, and
/// `"x-untrusted"` says what an untrusted layer may set: true for all at and below it, or the values from
/// loosest to strictest. An outer layer gives only rules, and if it is trusted also the lists that have
/// `"x-inherited"`. Unknown keys are dropped with a warning, and defaults are filled in.
Result<Section> merge_section(std::span<const Layer> layers, const Claim& claim, Remarks& remarks);

/// The dotted path at which a key of that name is read, or "".
using KeyFinder = std::function<std::string(const std::string& key)>;

/// Warns of keys on the way to no claimed path.
Result<> check_unclaimed(std::span<const Layer> layers, const std::vector<std::string>& paths,
                         const KeyFinder& home_of, Remarks& remarks);

}  // namespace tenon::runtime
