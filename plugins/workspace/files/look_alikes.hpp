// A model cannot see which of two look-alike characters a file's name has, and so cannot always type it.
#pragma once

#include "tenon/contracts/workspace.hpp"

namespace tenon::files {

enum class Likeness : std::uint8_t {
  /// The same letters, with accents composed or not. This is for what replaces or deletes a file.
  same_letters,
  /// Also another kind of space, quote or dash, and characters that do not show.
  same_look,
};

/// `path`, with each name that does not exist replaced by the one entry that is like it.
std::string spelled_as_on_disk(const Link& link, const std::string& path, Likeness likeness);

/// What `use` gives for `path`, or else for its look-alike. Only a path that is not found costs a search.
template <class Use>
auto with_look_alike(const Link& link, const std::string& path, Use use) {
  auto result = use(path);
  if (result || result.error().code != Code::not_found) return result;
  const std::string real = spelled_as_on_disk(link, path, Likeness::same_look);
  return real == path ? result : use(real);
}

}  // namespace tenon::files
