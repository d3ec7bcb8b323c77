#include "kernel/boot/permissions.hpp"

#include "common/environment.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::runtime {
namespace {

using Paths = std::vector<std::string>;

Result<std::string> resolve_permitted(const std::string& written, const Places& places) {
  const bool at_home = written == "~" || written.starts_with("~/");
  std::string path = without_links(place_of(written, places));
  const auto refuse = [&](std::string_view why) {
    return fail(Code::forbidden, concat("its permission for '", written, "' ", why),
                "Remove the link, or change the permission in its manifest.");
  };
  if (written.find('\0') != std::string::npos) return refuse("holds a NUL byte");
  // An agent or a repository can make a link, and must not choose what a module reaches.
  if (!at_home && !written.starts_with('/') && !lies_in(path, places.root.native()))
    return refuse(concat("leads out of the project, to ", path));
  for (const auto& own : places.own_folders()) {
    if (lies_in(path, without_links(own))) return refuse("is in one of Tenon's own folders");
  }
  return path;
}

Paths common_paths(const Paths& one, const Paths& other) {
  Paths common;
  for (const auto& [these, those] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    for (const auto& path : *these) {
      if (lies_in_any(path, *those) && !lies_in_any(path, common)) common.push_back(path);
    }
  }
  return common;
}

Result<Permissions> resolve_permissions(const Json& declared, const Places& places) {
  const auto listed = [&](const char* key) { return decode<Paths>(member(declared, key)).value_or(Paths()); };
  const auto is_guarded = [](std::string_view name) { return has(guarded_names, name); };
  Permissions permissions{.network = is_true(declared, "network"),
                          .environment = listed("environment"),
                          .hosts = listed("network"),
                          .secrets = secrets_in(declared)};
  for (const auto& [name, hosts] : permissions.secrets)
    std::ranges::copy(hosts, std::back_inserter(permissions.hosts));
  for (const bool write : {false, true}) {
    for (const auto& written : listed(write ? "write" : "read")) {
      TENON_TRY(path, resolve_permitted(written, places));
      if (write && std::ranges::any_of(split(lies_in(path, places.root.native())
                                                 ? std::string_view(path).substr(places.root.native().size())
                                                 : path,
                                             '/'),
                                       is_guarded)) {
        return fail(Code::forbidden, concat("its permission to write '", written, "' is never given"),
                    "Take it out of its manifest.");
      }
      permissions.read.push_back(path);
      if (write) permissions.write.push_back(path);
    }
  }
  return permissions;
}

}  // namespace

std::filesystem::path place_of(const std::string& written, const Places& places) {
  return places.root / with_home(written, places.home);
}

std::string without_links(const std::filesystem::path& path) {
  std::error_code fault;
  const auto real = std::filesystem::weakly_canonical(path, fault);
  return ((fault ? path : real) / "").lexically_normal().parent_path();
}

Result<const Permissions*> HeldPermissions::of(const Module& module) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = resolved_.find(&module); known != resolved_.end()) return &known->second;
  TENON_CHECK(module.document());
  TENON_TRY(permissions, resolve_permissions(member(*module.document(), "permissions"), places_));
  return &(resolved_[&module] = std::move(permissions));
}

Permissions intersect(const Permissions& one, const Permissions& other) {
  Permissions common{common_paths(one.read, other.read), common_paths(one.write, other.write),
                     one.network && other.network, one.environment};
  std::erase_if(common.environment, [&](const std::string& name) { return !has(other.environment, name); });
  common.hosts = one.network ? other.hosts : one.hosts;
  std::erase_if(common.hosts,
                [&](const std::string& host) { return !other.network && !has(other.hosts, host); });
  std::ranges::set_intersection(one.secrets, other.secrets,
                                std::inserter(common.secrets, common.secrets.end()));
  return common;
}

std::string excess(const Permissions& wanted, const Permissions& held) {
  if (wanted.network && !held.network) return "use the network";
  for (const auto& host : wanted.hosts) {
    if (!held.network && !has(held.hosts, host)) return concat("reach ", host);
  }
  for (const auto& secret : wanted.secrets) {
    if (!has(held.secrets, secret)) return concat("use the secret ", secret.first);
  }
  for (const auto& path : wanted.write) {
    if (!lies_in_any(path, held.write)) return concat("write ", path);
  }
  for (const auto& path : wanted.read) {
    if (!lies_in_any(path, held.read)) return concat("read ", path);
  }
  for (const auto& name : wanted.environment) {
    if (!has(held.environment, name)) return concat("see the variable ", name);
  }
  return {};
}

}  // namespace tenon::runtime
