// The `kv` module: JSON values by key, with expiry and compare-and-set.
//
// Each module has a space of keys under its own name. Only one that is not confined may name another.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenon/call.hpp"

namespace tenon::kv {

inline constexpr std::size_t most_key_bytes = 1024;
inline constexpr std::size_t most_value_bytes = std::size_t{1} << 20;

struct Place {
  std::optional<std::string> space;
  std::optional<Handle> transaction;
  static constexpr auto fields =
      tenon::fields(field("space", &Place::space, "By default the calling module's"),
                    field("transaction", &Place::transaction, "From db.begin"));
};

struct Entry {
  std::string key;
  Json value;
  std::string revision;
  std::optional<std::int64_t> expires_ms;
  static constexpr auto fields =
      tenon::fields(field("key", &Entry::key), field("value", &Entry::value),
                    field("revision", &Entry::revision, "New with each write, also after a deletion"),
                    field("expiresMs", &Entry::expires_ms, "In milliseconds since 1970"));
};

struct Lookup : Place {
  std::string key;
  static constexpr auto fields = std::tuple_cat(Place::fields, tenon::fields(field("key", &Lookup::key)));
};

inline constexpr Service<Lookup, std::optional<Entry>> get{"kv.get",
                                                           "The entry, or null if it is absent or expired"};

/// As `ifRevision`: only where there is no entry.
inline constexpr std::string_view absent = "absent";

struct Write : Place {
  std::string key;
  Json value;
  std::optional<double> ttl_seconds;
  std::optional<std::string> if_revision;
  static constexpr auto fields = std::tuple_cat(
      Place::fields,
      tenon::fields(field("key", &Write::key), field("value", &Write::value),
                    field("ttlSeconds", &Write::ttl_seconds, "It expires after this long").range(0.001, 1e10),
                    field("ifRevision", &Write::if_revision, "Only over this revision, or \"absent\"")));
};

/// `conflict` where `ifRevision` does not hold.
inline constexpr Service<Write, Entry> set{"kv.set", "Writes an entry"};

struct Removal : Place {
  std::string key;
  std::optional<std::string> if_revision;
  static constexpr auto fields = std::tuple_cat(
      Place::fields, tenon::fields(field("key", &Removal::key), field("ifRevision", &Removal::if_revision)));
};

/// Gives whether there was one. `conflict` where `ifRevision` does not hold.
inline constexpr Service<Removal, bool> remove{"kv.delete", "Deletes an entry"};

struct Range : Place {
  std::string prefix;
  std::string after;
  std::uint32_t limit = 100;
  static constexpr auto fields = std::tuple_cat(
      Place::fields,
      tenon::fields(field("prefix", &Range::prefix).defaulted(),
                    field("after", &Range::after, "The last key of the page before").defaulted(),
                    field("limit", &Range::limit).range(1, 1000).defaulted()));
};

struct Keys {
  std::vector<std::string> keys;
  static constexpr auto fields = tenon::fields(field("keys", &Keys::keys));
};

inline constexpr Service<Range, Keys> list{"kv.list", "Keys, in the order of their bytes"};

}  // namespace tenon::kv
