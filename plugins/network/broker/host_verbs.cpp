// The verbs that show and change which hosts are reached unasked.
#include "broker.hpp"
#include "common/broker_link.hpp"
#include "common/user_settings.hpp"
#include "contributions.hpp"

namespace tenon::network {
namespace {

struct HostInput {
  std::string host;
  static constexpr auto fields =
      tenon::fields(field("host", &HostInput::host, "HOST, HOST:PORT or *.DOMAIN").positional().not_empty());
};

struct AllowInput : HostInput {
  bool project = false;
  static constexpr auto fields = std::tuple_cat(
      HostInput::fields, tenon::fields(field("project", &AllowInput::project, "For this project alone")));
};

struct Allowed {
  std::string host;
  std::optional<std::string> file;
  static constexpr auto fields = tenon::fields(
      field("host", &Allowed::host), field("file", &Allowed::file, "Unless it is for this project alone"));
};

struct ListedHost {
  std::string host;
  Decision decision = Decision::allow;
  std::string origin;
  static constexpr auto fields =
      tenon::fields(field("host", &ListedHost::host), field("decision", &ListedHost::decision),
                    field("origin", &ListedHost::origin));
};

std::vector<std::string> keys_of_list() {
  return {"permissions", "network", "allow"};
}

/// Null if something on the way is no object.
const Json* allowed_in(const UserSettings& settings) {
  const Json* list = &settings.values;
  for (const auto& key : keys_of_list()) {
    if (!list->is_object() && !list->is_null()) return nullptr;
    list = &member(*list, key);
  }
  return list;
}

Result<Allowed> list_in_settings(const std::string& host, const Call& call) {
  TENON_TRY(settings, UserSettings::read(call.instance()));
  const Json* list = allowed_in(settings);
  if (list == nullptr || (!list->is_null() && !list->is_array())) {
    return fail(Code::validation,
                concat(settings.file.native(), ": permissions.network.allow must be a list"),
                "Correct that file.");
  }
  if (!has(*list, Json(host))) {
    json_editing::insert_item(settings.text, keys_of_list(), host);
    TENON_CHECK(settings.save());
  }
  return Allowed{host, settings.file};
}

Result<Allowed> allow_host(const AllowInput& input, Call& call) {
  const std::string host = lower_case(input.host);
  TENON_CHECK(check_host_entry(host));
  if (!input.project) return list_in_settings(host, call);
  if (!machine_ports({host}).empty()) {
    return fail(
        Code::validation,
        "a port of this machine must be in the settings, which each sandbox reads at its start",
        "Leave out --project, or list it under permissions.network.allow in the project's tenon.json.");
  }
  TENON_CHECK(call.state<Broker>().lists().allow_for_project(host));
  return Allowed{host};
}

Result<std::vector<ListedHost>> list_hosts(const Nothing& /*input*/, Call& call) {
  const Lists lists = call.state<Broker>().lists().current();
  std::vector<ListedHost> rows;
  rows.reserve(lists.deny.size() + lists.allow.size());
  for (const auto& [text, origin] : lists.deny) rows.push_back({text, Decision::deny, origin});
  for (const auto& [text, origin] : lists.allow) rows.push_back({text, Decision::allow, origin});
  return rows;
}

Result<> forget_host(const HostInput& input, Call& call) {
  const std::string host = lower_case(input.host);
  TENON_TRY(was_there, call.state<Broker>().lists().forget(host));
  TENON_TRY(settings, UserSettings::read(call.instance()));
  const std::size_t before = settings.text.size();
  if (const Json* list = allowed_in(settings); list != nullptr && list->is_array()) {
    for (const Json& entry : *list) {
      if (entry.is_string() && lower_case(entry.get<std::string>()) == host)
        json_editing::erase_item(settings.text, keys_of_list(), entry);
    }
  }
  if (settings.text.size() != before) return settings.save();
  if (was_there) return {};
  return fail(
      Code::not_found, concat("you have not allowed '", input.host, "'"),
      "`tenon web hosts` shows where each host is listed. Take one out of a project's file by editing that.");
}

}  // namespace

void add_host_verbs(Module& module) {
  module.verb("web allow", "Let agents reach a host unasked, from now on", allow_host)
      .needs_approval()
      .idempotent()
      .render([](const Allowed& it) {
        return it.file ? concat(it.host, " is listed under permissions.network.allow in ", *it.file, ".\n")
                       : concat(it.host, " is allowed for this project.\n");
      });
  module.verb("web hosts", "List the hosts that are allowed and denied", list_hosts).read_only();
  module.verb("web forget", "Ask again about a host that you have allowed", forget_host);
}

}  // namespace tenon::network
