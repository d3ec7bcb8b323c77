// What one confined server gets: its variables, its view and its hosts. It asks for more at first need.
#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <set>

#include "confinement/grants.hpp"
#include "tenon/call.hpp"
#include "tenon/contracts/apart.hpp"
#include "transports/child.hpp"

namespace tenon::mcp {

enum class ProjectRight : std::uint8_t { none, read, write };

/// Any thread may use it.
class Confinement {
 public:
  /// With a `trial` folder it gets no files, hosts or secrets, and writes only there.
  Confinement(const Instance& instance, std::string name, ServerEntry given,
              const std::filesystem::path& trial);

  /// With its variables replaced. A secret is its stand-in, and a module's server gets no variable of the
  /// user's that is not granted.
  Result<ServerEntry> resolve();
  /// For a remote server: with the values of those secrets that are for its host.
  Result<ServerEntry> with_secrets(ServerEntry entry) const;
  /// It installs the packages of npx or uvx, the first time.
  Result<Spawn> prepare(const ServerEntry& entry, const Link& link);

  /// While the result lives, a new host is put to that call's caller.
  std::shared_ptr<void> attend(Call& call);
  /// Where the arguments name a file of the project's. It gives whether the server may now do more.
  bool ask_for_project(Call& call, const Json& arguments, bool only_reads);
  bool was_held_up() { return asking_ || has_asked_.exchange(false); }
  /// What was refused since the last time, for the model.
  std::string take_notes();

  const Grants& grants() const { return grants_; }
  std::string summary(const ServerEntry& entry) const;

 private:
  Permissions permissions() const;
  ProjectRight project_right() const;
  std::optional<std::string> variable(const std::string& name);
  Result<sandbox::Apart> program_for(const ServerEntry& entry, const Link& link) const;
  bool may_reach(const std::string& host);
  /// With `attending_` held. A person's yes is kept, and that of --yes lasts as long as the host.
  bool ask(Call& call, const std::string& wish, const Permissions& wanted, const std::string& flag);
  void note(std::string text);

  const Instance& instance_;
  const std::string name_;
  const ServerEntry given_;
  const Grants grants_;
  const std::filesystem::path trial_;
  const std::filesystem::path data_folder_;
  network::SecretHosts secrets_;

  /// A call cannot leave while its caller is being asked.
  std::mutex attending_;
  std::list<Call*> calls_;
  std::set<std::string> declined_;
  std::atomic<bool> asking_ = false;
  std::atomic<bool> has_asked_ = false;

  mutable std::mutex mutex_;
  Permissions for_now_;
  std::vector<std::string> notes_;
};

}  // namespace tenon::mcp
