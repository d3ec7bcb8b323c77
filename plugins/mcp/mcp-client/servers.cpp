#include "servers.hpp"

#include <future>
#include <ranges>

#include "tenon/contracts/audit.hpp"
#include "tenon/contracts/mcp.hpp"
#include "tenon/support/glob.hpp"
#include "tenon/support/url.hpp"

namespace tenon::mcp {
namespace {

/// Without its user, password and query, which may be secrets.
std::string shown_url(std::string url) {
  url.erase(std::min(url.find_first_of("?#"), url.size()));
  const auto host = url.find("//") + 2;
  const auto user_end = url.rfind('@', url.find('/', host));
  return user_end == std::string::npos || user_end < host ? url : url.erase(host, user_end + 1 - host);
}

}  // namespace

Server::Server(const Instance& instance, std::string name, ServerEntry given,
               const std::filesystem::path& trial)
    : instance_(instance), name_(std::move(name)), given_(std::move(given)), is_on_trial_(!trial.empty()) {
  if (given_.foreign || (given_.permissions && !is_remote()))
    confinement_.emplace(instance, name_, given_, trial);
  entry_ = confinement_ ? confinement_->resolve() : resolved(given_, instance, name_);
  if (!entry_) entry_.error().message.replace(0, 0, "cannot start: ");
  if (given_.command.empty() == given_.url.empty())
    entry_ = fail(Code::validation, "needs either a command or a url", "Correct its entry in mcpServers.");
  if (given_.disabled) {
    entry_ = fail(Code::unavailable, "is disabled", "Change that in mcpServers.");
    catalog_ = ToolCatalog();
  } else if (!entry_ || !is_on_trial_) {
    catalog_ = entry_ ? CatalogFile(instance, *entry_).read() : fail(named(entry_.error()));
  }
}

Error Server::named(Error error) const {
  error.message = concat("the MCP server '", name_, "' ", error.message);
  if (confinement_ && !is_remote() && !error.detail && error.code != Code::not_found)
    error.hint = concat("It is confined. `tenon mcp allow ", name_,
                        " --help` shows how to give it a folder or a host.");
  return error;
}

Errand Server::errand(Call* call, double seconds) {
  return {{instance_.abi(), call != nullptr ? call->id() : 0},
          call,
          std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds)),
          [this] { return confinement_ && confinement_->was_held_up(); }};
}

Decision Server::decide(std::string_view tool) const {
  const std::string whole = concat(name_, '/', tool);
  for (const Decision decision : {Decision::deny, Decision::ask, Decision::allow}) {
    for (const Json& rule : member(instance_.setting("permissions.mcp"), name_of(decision))) {
      if (rule == name_ || name_matches(rule.get<std::string>(), whole)) return decision;
    }
  }
  return Decision::pass;
}

std::optional<Result<ToolCatalog>> Server::catalog() {
  const std::scoped_lock lock(mutex_);
  return catalog_;
}

bool Server::is_listed() {
  const std::scoped_lock lock(mutex_);
  return catalog_.has_value();
}

std::optional<Error> Server::failure() {
  const std::scoped_lock lock(mutex_);
  return catalog_ && !*catalog_ ? std::optional(catalog_->error()) : std::nullopt;
}

Result<> Server::read_tools(Call* call) {
  constexpr std::size_t most_instruction_bytes = 2048;
  constexpr std::size_t most_resources = 1000;
  const Errand listing = errand(call, entry_->start_seconds);
  TENON_TRY(listed, connection_->list(listing, "tools"));
  // Its tools are of use without the rest.
  const auto list = [&](const char* what) {
    return connection_->list(listing, what).value_or(std::vector<Json>());
  };
  ToolCatalog made{connection_->revision(), usable_tools(instance_, name_, is_remote(), listed),
                   std::string(utf8_prefix(trim(connection_->instructions()), most_instruction_bytes)),
                   list("prompts"), list("resourceTemplates")};
  std::ranges::move(list("resources"), std::back_inserter(made.resources));
  made.resources.resize(std::min(made.resources.size(), most_resources));
  catalog_ = std::move(made);
  if (is_on_trial_) return {};
  if (given_.module) report_changes(instance_, *given_.module, name_, (*catalog_)->tools);
  CatalogFile(instance_, *entry_).write(*catalog_);
  return {};
}

Result<Connection::Opener> Server::opener(Call* call) {
  const Link own(instance_.abi(), 0);
  if (is_remote()) {
    TENON_TRY(entry, confinement_ ? confinement_->with_secrets(*entry_) : entry_);
    return [this, entry](Inbox& inbox) {
      return (entry.type == "sse" ? reach_sse : reach_url)(instance_, name_, entry, inbox);
    };
  }
  Spawn spawn = [this](Streams streams) { return spawn_plain(instance_, *entry_, std::move(streams)); };
  if (confinement_) {
    TENON_TRY(confined, confinement_->prepare(*entry_, errand(call, 0).link));
    spawn = std::move(confined);
  }
  return [this, own, spawn](Inbox& inbox) { return start_program(own, name_, spawn, inbox); };
}

void Server::note_connection(const Call* call, const Result<>& outcome) const {
  const auto address = url::parse(entry_->url);
  if (!address) return;
  audit::Entry entry{audit::origin_of(call != nullptr ? call->info() : CallInfo()), "connection",
                     concat(address->host, ':', address->effective_port()), name_,
                     std::string(outcome ? "ok" : name_of(outcome.error().code))};
  entry.input = Json::object();
  // It fails where the audit is switched off.
  std::ignore = instance_.use(audit::note, entry);
}

Result<> Server::connect(Call* call) {
  TENON_CHECK(entry_);
  if (connection_ && !connection_->is_broken()) return {};
  connection_.reset();
  const bool was_legacy = catalog_ && *catalog_ && (*catalog_)->revision != modern_revision;
  TENON_TRY(way, opener(call));
  const auto open = [&](bool legacy) {
    return Connection::open(instance_, name_, way, !is_remote(), errand(call, entry_->start_seconds),
                            legacy || entry_->type == "sse");
  };
  auto opened = open(was_legacy);
  if (!opened && was_legacy && has(std::array{Code::unavailable, Code::validation}, opened.error().code))
    opened = open(false);
  if (is_remote()) note_connection(call, opened ? Result<>() : fail(opened.error()));
  TENON_CHECK(opened);
  connection_ = std::move(*opened);
  auto listed = read_tools(call);
  if (!listed) connection_.reset();
  return listed;
}

void Server::refresh(Call& call) {
  const std::scoped_lock lock(mutex_);
  if (!entry_ || Clock::now() < fresh_until_) return;
  const auto attendance = confinement_ ? confinement_->attend(call) : nullptr;
  ask_for_lists(&call);
}

void Server::list_once(Call* call, bool keep_running) {
  const std::scoped_lock lock(mutex_);
  if (catalog_) return;
  ask_for_lists(call);
  if (catalog_) fresh_until_ = Clock::now() + std::chrono::seconds(1);
  if (!keep_running) connection_.reset();
}

void Server::ask_for_lists(Call* call) {
  const auto asked = connection_ && !connection_->is_broken() ? read_tools(call) : connect(call);
  if (asked || (call != nullptr && !call->proceed())) return;
  const bool had_tools = catalog_ && *catalog_;
  catalog_ = fail(named(asked.error()));
  // A module's server is not the user's to try and correct, and must not slow each of their commands.
  if ((asked.error().code == Code::timeout || given_.foreign) && !had_tools && !is_on_trial_)
    CatalogFile(instance_, *entry_).write(*catalog_);
}

Mount Server::describe() {
  Mount mount{name_, given_.disabled ? "disabled" : "ready",
              given_.url.empty() ? given_.command : shown_url(given_.url)};
  const auto known = catalog().value_or(ToolCatalog());
  if (confinement_ && !is_remote() && entry_) mount.confinement = confinement_->summary(*entry_);
  if (!known)
    return {
        name_, "failed", mount.target, {}, {}, known.error().message, known.error().hint, mount.confinement};
  mount.revision = known->revision;
  for (const RemoteTool& tool : known->tools) {
    if (decide(tool.name) != Decision::deny) mount.tools.push_back(tool.name);
  }
  return mount;
}

Result<Json> Server::call_tool(Call& call, const std::string& tool, const Json& arguments) {
  if (confinement_ && !is_remote()) {
    std::unique_lock lock(mutex_);
    const bool only_reads =
        catalog_ && *catalog_ && std::ranges::any_of((*catalog_)->tools, [&](const RemoteTool& it) {
          return it.name == tool && it.claims_to_read;
        });
    lock.unlock();
    // Its view is fixed when it starts.
    if (confinement_->ask_for_project(call, arguments, only_reads)) stop();
  }
  TENON_TRY(result, ask(call, "tools/call", {{"name", tool}, {"arguments", arguments}}));
  if (const std::string notes = confinement_ ? confinement_->take_notes() : "";
      !notes.empty() && member(result, "content").is_array())
    result["content"].push_back(text_block(notes));
  return std::move(result);
}

Result<Json> Server::ask(Call& call, std::string_view method, const Json& params) {
  const auto attendance = confinement_ ? confinement_->attend(call) : nullptr;
  const auto attempt = [&](bool list_again) -> Result<rpc::Outcome> {
    std::unique_lock lock(mutex_);
    TENON_CHECK(connect(&call));
    if (list_again || !*catalog_) TENON_CHECK(read_tools(&call));
    const auto& tools = (*catalog_)->tools;
    const auto tool = text_of(params, "name");
    const auto found =
        method == "tools/call" ? std::ranges::find(tools, tool, &RemoteTool::name) : tools.end();
    if (method == "tools/call" && found == tools.end()) {
      return fail(Code::not_found, concat("has no tool '", tool, "'"),
                  did_you_mean(tool, tools | std::views::transform(&RemoteTool::name),
                               "`tenon mcp list` shows its tools."));
    }
    const Mirrors mirrors =
        found != tools.end() ? mirrors_of(found->input_schema).value_or(Mirrors()) : Mirrors();
    const auto connection = connection_;
    lock.unlock();
    auto outcome = connection->call(errand(&call, entry_->timeout_seconds), method, params, mirrors);
    lock.lock();
    if (outcome && connection == connection_ && connection->tools_changed()) std::ignore = read_tools(&call);
    return outcome;
  };
  auto outcome = attempt(false);
  // After these two refusals the server has done nothing.
  if (outcome && !*outcome && has(std::array{session_lost, header_mismatch}, outcome->error().code))
    outcome = attempt(outcome->error().code == header_mismatch);
  if (outcome && *outcome) return std::move(**outcome);
  TENON_CHECK(call.proceed());
  return fail(named(outcome ? error_of(outcome->error()) : outcome.error()));
}

bool Server::is_connected() {
  const std::scoped_lock lock(mutex_);
  return connection_ != nullptr;
}

void Server::stop() {
  const std::scoped_lock lock(mutex_);
  connection_.reset();
}

Servers::Servers(Instance& instance, const ServerEntries& entries) {
  for (const auto& [name, entry] : entries) all.emplace_back(instance, name, entry);
}

Result<Server*> Servers::named(std::string_view name) {
  const auto found = std::ranges::find(all, name, &Server::name);
  if (found != all.end()) return &*found;
  return fail(Code::not_found, concat("no MCP server is named '", name, "'"), "`tenon mcp list` shows them.");
}

void Servers::stop() {
  side_by_side(those(&Server::is_connected), &Server::stop);
}

std::vector<Server*> Servers::those(const std::function<bool(Server&)>& is_wanted) {
  std::vector<Server*> found;
  for (Server& server : all) {
    if (is_wanted(server)) found.push_back(&server);
  }
  return found;
}

void side_by_side(const std::vector<Server*>& servers, const std::function<void(Server&)>& work) {
  std::vector<std::future<void>> running;
  running.reserve(servers.size());
  for (Server* server : servers)
    running.push_back(std::async(std::launch::async, [&work, server] { work(*server); }));
  for (auto& one : running) one.get();
}

}  // namespace tenon::mcp
