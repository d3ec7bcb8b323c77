// One running server, of either generation.
#pragma once

#include "tenon/call.hpp"
#include "transports/transport.hpp"

namespace tenon::mcp {

/// On whose behalf a request is made.
struct Errand {
  Link link;
  /// Null at boot, when nobody can be asked anything.
  Call* call = nullptr;
  /// Progress and questions start it anew.
  std::chrono::milliseconds patience;
};

/// Any thread may use it. An error's message goes on from the server's name.
class Connection {
 public:
  /// With `legacy` it goes straight to the handshake.
  static Result<std::shared_ptr<Connection>> open(const Instance& instance, const std::string& name,
                                                  const ServerEntry& entry, const Errand& errand,
                                                  bool legacy);

  Connection(std::string name, Json capabilities)
      : name_(std::move(name)), capabilities_(std::move(capabilities)) {}

  const std::string& revision() const { return revision_; }
  bool is_broken() { return inbox_.is_broken(); }
  bool tools_changed() { return inbox_.tools_changed(); }

  /// All pages.
  Result<std::vector<Json>> list_tools(const Errand& errand);
  /// With all rounds of questions.
  Result<rpc::Outcome> call_tool(const Errand& errand, Json params, const Mirrors& mirrors);

 private:
  Result<bool> discover(const Errand& errand);
  Result<> shake_hands(const Errand& errand);
  Result<rpc::Outcome> request(const Errand& errand, std::string_view method, Json params,
                               const Mirrors& mirrors = {});
  Result<rpc::Outcome> await(const Errand& errand, std::int64_t id);
  Result<> tell(const Link& link, Json message);
  void give_up_if_hung(const Errand& errand);

  std::string name_;
  Json capabilities_;
  std::string revision_;
  bool is_local_ = false;
  bool has_tools_ = false;
  Inbox inbox_;
  std::unique_ptr<Transport> transport_;
};

Error error_of(const rpc::Fault& fault);

}  // namespace tenon::mcp
