#include "look_alikes.hpp"

#include "common/unicode_forms.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::files {
namespace {

std::string look_of(const std::string& name, Likeness likeness) {
  if (is_ascii(name)) return name;
  if (likeness == Likeness::same_letters) return in_unicode_form(name, UTF8PROC_COMPOSE);
  std::string look =
      in_unicode_form(name, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE | UTF8PROC_LUMP);
  // utf8proc lumps the single quotes alone.
  for (const std::string_view quote : {"“", "”"}) {
    for (auto at = look.find(quote); at != std::string::npos; at = look.find(quote))
      look.replace(at, quote.size(), "\"");
  }
  return look;
}

bool is_missing(const Link& link, const std::string& path) {
  const auto found = link.use(workspace::inspect, {path});
  return found && !found->type;
}

}  // namespace

std::string spelled_as_on_disk(const Link& link, const std::string& path, Likeness likeness) {
  if ((likeness == Likeness::same_letters && is_ascii(path)) || !is_missing(link, path)) return path;
  const auto slash = path.rfind('/');
  const std::string folder = slash == std::string::npos || slash == 0
                                 ? path.substr(0, slash + 1)
                                 : spelled_as_on_disk(link, path.substr(0, slash), likeness) + '/';
  const std::string name = path.substr(slash + 1);
  const std::string look = look_of(name, likeness);
  std::vector<std::string> alike;
  const auto listing =
      link.use(workspace::list, {folder.empty() ? "." : folder}).value_or(workspace::Listing());
  for (const workspace::Entry& entry : listing.entries) {
    if (look_of(entry.name, likeness) == look) alike.push_back(entry.name);
  }
  return folder + (alike.size() == 1 ? alike.front() : name);
}

}  // namespace tenon::files
