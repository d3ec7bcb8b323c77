// The servers of the settings and of the modules. Each starts at its first use, and again after it has ended.
#pragma once

#include <list>

#include "confinement/confinement.hpp"
#include "connection/connection.hpp"
#include "tenon/contracts/hook.hpp"
#include "tenon/contracts/mcp_servers.hpp"
#include "tool_catalog.hpp"

namespace tenon::mcp {

/// Any thread may use it. Its errors name it.
class Server {
 public:
  /// With a `trial` folder it has only that, and leaves no other trace.
  Server(const Instance& instance, std::string name, ServerEntry given,
         const std::filesystem::path& trial = {});

  const std::string& name() const { return name_; }
  bool is_remote() const { return !given_.url.empty(); }
  /// The one that brings it, if any does.
  const std::optional<std::string>& module() const { return given_.module; }
  /// What is known without asking it.
  std::optional<Result<ToolCatalog>> catalog();
  bool is_listed();
  std::optional<Error> failure();
  /// Asks it, unless something is known. It ends with `call`, and is then still unknown.
  void list_once(Call* call, bool keep_running);
  /// Asks it, unless list_once() just has.
  void refresh(Call& call);
  Mount describe();
  bool is_connected();

  /// Gives MCP's result.
  Result<Json> call_tool(Call& call, const std::string& tool, const Json& arguments);
  /// The same for a prompt or a resource.
  Result<Json> ask(Call& call, std::string_view method, const Json& params);
  /// Null unless it is a module's, or has permissions.
  Confinement* confinement() { return confinement_ ? &*confinement_ : nullptr; }
  /// What permissions.mcp says. It is `pass` where no rule names the tool, which then asks too.
  Decision decide(std::string_view tool) const;
  void stop();
  /// The next host asks it again.
  void forget_catalog() const {
    if (entry_) CatalogFile(instance_, *entry_).remove();
  }

 private:
  // These need `mutex_`.
  Result<Connection::Opener> opener(Call* call);
  /// In the audit, as the broker does for a local one.
  void note_connection(const Call* call, const Result<>& outcome) const;
  Result<> connect(Call* call);
  Result<> read_tools(Call* call);
  void ask_for_lists(Call* call);
  Errand errand(Call* call, double seconds);
  Error named(Error error) const;

  const Instance& instance_;
  std::string name_;
  ServerEntry given_;
  bool is_on_trial_;
  std::optional<Confinement> confinement_;
  Result<ServerEntry> entry_;

  std::mutex mutex_;
  std::optional<Result<ToolCatalog>> catalog_;
  Clock::time_point fresh_until_;
  std::shared_ptr<Connection> connection_;
};

class Servers {
 public:
  Servers(Instance& instance, const ServerEntries& entries);
  ~Servers() { stop(); }

  void stop();

  std::vector<Server*> those(const std::function<bool(Server&)>& is_wanted);
  Result<Server*> named(std::string_view name);

  std::list<Server> all;
};

/// All at once, so that the slowest sets the time.
void side_by_side(const std::vector<Server*>& servers, const std::function<void(Server&)>& work);

}  // namespace tenon::mcp
