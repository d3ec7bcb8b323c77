#include "servers.hpp"

#include <future>
#include <ranges>

#include "tenon/support/glob.hpp"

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

Server::Server(const Instance& instance, std::string name, const Json& settings)
    : instance_(instance),
      name_(std::move(name)),
      given_(decode<ServerEntry>(settings).value_or(ServerEntry())),
      entry_(resolved(given_, instance, name_)) {
  if (!entry_) entry_.error().message.replace(0, 0, "cannot start: ");
  if (given_.command.empty() == given_.url.empty())
    entry_ = fail(Code::validation, "needs either a command or a url", "Correct its entry in mcpServers.");
  if (given_.disabled) {
    entry_ = fail(Code::unavailable, "is disabled", "Change that in mcpServers.");
    catalog_ = ToolCatalog();
  } else {
    catalog_ = entry_ ? CatalogFile(instance, *entry_).read() : fail(named(entry_.error()));
  }
}

Error Server::named(Error error) const {
  error.message = concat("the MCP server '", name_, "' ", error.message);
  return error;
}

Errand Server::errand(Call* call, double seconds) const {
  return {{instance_.abi(), call != nullptr ? call->id() : 0},
          call,
          std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds))};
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

Result<> Server::read_tools(Call* call) {
  TENON_TRY(listed, connection_->list_tools(errand(call, entry_->start_seconds)));
  catalog_ =
      ToolCatalog{connection_->revision(), usable_tools(instance_, name_, !entry_->url.empty(), listed)};
  CatalogFile(instance_, *entry_).write(*catalog_);
  return {};
}

Result<> Server::connect(Call* call) {
  TENON_CHECK(entry_);
  if (connection_ && !connection_->is_broken()) return {};
  connection_.reset();
  const bool was_legacy = catalog_ && *catalog_ && (*catalog_)->revision != modern_revision;
  const auto open = [&](bool legacy) {
    return Connection::open(instance_, name_, *entry_, errand(call, entry_->start_seconds), legacy);
  };
  auto opened = open(was_legacy);
  if (!opened && was_legacy && has(std::array{Code::unavailable, Code::validation}, opened.error().code))
    opened = open(false);
  TENON_CHECK(opened);
  connection_ = std::move(*opened);
  auto listed = read_tools(call);
  if (!listed) connection_.reset();
  return listed;
}

void Server::refresh(Call* call) {
  const std::scoped_lock lock(mutex_);
  if (!entry_ || Clock::now() < fresh_until_) return;
  const auto asked = connection_ && !connection_->is_broken() ? read_tools(call) : connect(call);
  if (call == nullptr) fresh_until_ = Clock::now() + std::chrono::seconds(1);
  if (asked) return;
  const bool had_tools = catalog_ && *catalog_;
  catalog_ = fail(named(asked.error()));
  if (asked.error().code == Code::timeout && !had_tools) CatalogFile(instance_, *entry_).write(*catalog_);
}

Mount Server::describe() {
  Mount mount{name_, given_.disabled ? "disabled" : "ready",
              given_.url.empty() ? given_.command : shown_url(given_.url)};
  const auto known = catalog().value_or(ToolCatalog());
  if (!known) return {name_, "failed", mount.target, {}, {}, known.error().message, known.error().hint};
  mount.revision = known->revision;
  for (const RemoteTool& tool : known->tools) {
    if (decide(tool.name) != Decision::deny) mount.tools.push_back(tool.name);
  }
  return mount;
}

Result<Json> Server::call_tool(Call& call, const std::string& tool, const Json& arguments) {
  const auto attempt = [&](bool list_again) -> Result<rpc::Outcome> {
    std::unique_lock lock(mutex_);
    TENON_CHECK(connect(&call));
    if (list_again || !*catalog_) TENON_CHECK(read_tools(&call));
    const auto& tools = (*catalog_)->tools;
    const auto found = std::ranges::find(tools, tool, &RemoteTool::name);
    if (found == tools.end()) {
      return fail(Code::not_found, concat("has no tool '", tool, "'"),
                  did_you_mean(tool, tools | std::views::transform(&RemoteTool::name),
                               "`tenon mcp list` shows its tools."));
    }
    const Mirrors mirrors = mirrors_of(found->input_schema).value_or(Mirrors());
    const auto connection = connection_;
    lock.unlock();
    auto outcome = connection->call_tool(errand(&call, entry_->timeout_seconds),
                                         {{"name", tool}, {"arguments", arguments}}, mirrors);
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

void Server::stop() {
  const std::scoped_lock lock(mutex_);
  connection_.reset();
}

Servers::Servers(Instance& instance) {
  for (const auto& [name, settings] : instance.setting("mcpServers").items())
    all.emplace_back(instance, name, settings);
}

Servers::~Servers() {
  for_each([](Server& server) { server.stop(); });
}

void Servers::for_each(const std::function<void(Server&)>& work) {
  std::vector<std::future<void>> running;
  running.reserve(all.size());
  for (Server& server : all) running.push_back(std::async(std::launch::async, [&] { work(server); }));
  for (auto& one : running) one.get();
}

}  // namespace tenon::mcp
