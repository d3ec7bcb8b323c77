#include "host_lists.hpp"

#include <sys/file.h>

#include "tenon/support/file.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon::network {
namespace {

std::vector<Entry> entries_of(const Instance& instance, std::string_view setting) {
  std::vector<Entry> entries;
  for (const Json& text : instance.setting(setting))
    entries.push_back({text, instance.source_of(concat(setting, '.', entries.size())).origin});
  return entries;
}

}  // namespace

HostLists::HostLists(const Instance& instance)
    : settings_{entries_of(instance, "permissions.network.allow"),
                entries_of(instance, "permissions.network.deny")},
      root_(instance.root()),
      file_(instance.state_folder() / concat("projects/", fnv1a(root_), ".json")) {}

/// The file is keyed by the root too, since its name is easily matched.
std::vector<std::string> HostLists::of_project() const {
  const Json projects =
      read_file(file_).and_then([](const std::string& text) { return parse_json(text); }).value_or(Json());
  return decode<std::vector<std::string>>(member(projects, root_)).value_or(std::vector<std::string>());
}

Lists HostLists::current() const {
  Lists lists = settings_;
  for (std::string& text : of_project()) lists.allow.push_back({std::move(text), "allowed for this project"});
  return lists;
}

Result<bool> HostLists::change(const std::string& entry, bool wanted) const {
  std::error_code ignored;
  std::filesystem::create_directories(file_.parent_path(), ignored);
  const Descriptor lock(::open(file_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  ::flock(lock.get(), LOCK_EX);
  auto hosts = of_project();
  const bool was_there = std::erase(hosts, entry) > 0;
  if (was_there == wanted) return was_there;
  if (wanted) hosts.push_back(entry);
  TENON_CHECK(replace_file(file_, dump(Json::object({{root_, hosts}}), 2) + '\n', {.mode = 0600}));
  return was_there;
}

Result<> HostLists::allow_for_project(const std::string& entry) const {
  return change(entry, true).map([](bool /*was_there*/) {});
}

Result<bool> HostLists::forget(const std::string& entry) const {
  return change(entry, false);
}

}  // namespace tenon::network
