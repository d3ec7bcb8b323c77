// What the host needs of a module.json to order, list and route, in a form that is quick to cache.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/catalog/manifest.hpp"
#include "tenon/caller.hpp"

namespace tenon::runtime {

/// A descriptor without its schemas. The whole one is read when a call needs it.
struct Contribution {
  std::string_view kind;
  std::string_view name;
  std::string_view summary;  ///< The description, or a fragment's title.
  std::string_view text;     ///< The prompt, a fragment's text or a hint.
  std::string_view detail;   ///< A verb's synopsis, a hint's glob or a hook's descriptor.
  std::string_view twin;     ///< The other name of an action.
  std::int32_t priority = 0;
  Audience audience = Audience::all;
  Lane lane = Lane::both;
  bool customer_facing = false;
  bool handler = false;
  /// It is about this machine, so no stand-in takes its place. Only the host's own can be.
  bool local = false;
};

/// Its texts point into an encoded record, which must outlive it. Lists of names are one name a line.
struct Manifest {
  std::string_view name;
  std::string_view version;
  std::string_view description;
  std::string_view library;
  /// Why it cannot be used. Its name and hooks are then still as good as could be read.
  std::string_view fault;
  std::string_view fault_hint;
  std::string_view consumes;
  std::string_view dynamic;
  std::string_view setting_paths;
  std::string_view enabling_setting;
  std::string_view enabling_variables;
  std::string_view enabling_kind;
  std::string_view enabling_paths;
  std::vector<Requirement> requirements;
  std::vector<Contribution> contributions;
  /// Of what the library described when the manifest was built.
  std::uint64_t code_fingerprint = 0;
  /// Of what cannot change while a host runs.
  std::uint64_t fixed_fingerprint = 0;
  bool enabled = true;
  bool in_every_profile = false;
  bool concurrent = false;
  /// Those that require it do not boot it. The first call to it does.
  bool lazy = false;
  bool may_assert_identity = false;
  bool may_be_confined = true;  ///< It passes check_kinds().
  /// It has a script or commands in place of a library.
  bool runs_programs = false;
};

/// Whether the list of lines holds `name`.
bool lists(std::string_view lines, std::string_view name);

/// The summary points into `descriptor` and `detail`.
Contribution summarise(const Json& descriptor, std::string& detail);

std::uint64_t fingerprint(std::string_view text);

/// Reads the manifest_text() of `folder` into a record. A manifest that cannot be used gives one with a
/// fault. `whole` gets the document, or that fault.
std::string record_manifest(const std::filesystem::path& folder, Result<Json>& whole);

/// The parts of a manifest that calls need, each as a text of its own: parsing the whole would cost a short
/// command a third of its time. The first is its settings, and its descriptors follow.
std::string record_parts(const Json& document);
/// Nothing where the record lacks that part or is damaged.
std::optional<Json> recorded_part(std::string_view record, std::size_t number);

}  // namespace tenon::runtime
