// The servers of the settings. Each starts at its first use, and again after it has ended.
#pragma once

#include <list>

#include "connection/connection.hpp"
#include "tenon/contracts/hook.hpp"
#include "tenon/contracts/mcp_servers.hpp"
#include "tool_catalog.hpp"

namespace tenon::mcp {

/// Any thread may use it. Its errors name it.
class Server {
 public:
  Server(const Instance& instance, std::string name, const Json& settings);

  const std::string& name() const { return name_; }
  bool is_remote() const { return !given_.url.empty(); }
  /// What is known without asking it.
  std::optional<Result<ToolCatalog>> catalog();
  /// Asks it, unless the boot just has. `call` is null at boot.
  void refresh(Call* call);
  Mount describe();

  /// Gives MCP's result.
  Result<Json> call_tool(Call& call, const std::string& tool, const Json& arguments);
  /// What permissions.mcp says. It is `pass` where no rule names the tool, which then asks too.
  Decision decide(std::string_view tool) const;
  void stop();

 private:
  // These two need `mutex_`.
  Result<> connect(Call* call);
  Result<> read_tools(Call* call);
  Errand errand(Call* call, double seconds) const;
  Error named(Error error) const;

  const Instance& instance_;
  std::string name_;
  ServerEntry given_;
  Result<ServerEntry> entry_;

  std::mutex mutex_;
  std::optional<Result<ToolCatalog>> catalog_;
  Clock::time_point fresh_until_;
  std::shared_ptr<Connection> connection_;
};

class Servers {
 public:
  explicit Servers(Instance& instance);
  ~Servers();

  /// All at once, so that the slowest sets the time.
  void for_each(const std::function<void(Server&)>& work);

  std::list<Server> all;
};

}  // namespace tenon::mcp
