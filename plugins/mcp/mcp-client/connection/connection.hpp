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
  /// Whether the server has been waiting for a person's answer since this was last asked.
  std::function<bool()> was_held_up = [] { return false; };
};

/// Any thread may use it. An error's message goes on from the server's name.
class Connection {
 public:
  using Opener = std::function<Result<std::unique_ptr<Transport>>(Inbox&)>;

  /// With `legacy` it goes straight to the handshake.
  static Result<std::shared_ptr<Connection>> open(const Instance& instance, const std::string& name,
                                                  const Opener& opener, bool is_local, const Errand& errand,
                                                  bool legacy);

  Connection(std::string name, Json capabilities)
      : name_(std::move(name)), capabilities_(std::move(capabilities)) {}

  const std::string& revision() const { return revision_; }
  bool is_broken() { return inbox_.is_broken(); }
  bool tools_changed() { return inbox_.tools_changed(); }

  std::string_view instructions() const { return text_of(greeting_, "instructions"); }

  /// All pages of tools, prompts, resources or resourceTemplates, if it offers such.
  Result<std::vector<Json>> list(const Errand& errand, const std::string& what);
  /// With all rounds of questions.
  Result<rpc::Outcome> call(const Errand& errand, std::string_view method, Json params,
                            const Mirrors& mirrors);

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
  Json greeting_;
  Inbox inbox_;
  std::unique_ptr<Transport> transport_;
};

Error error_of(const rpc::Fault& fault);

}  // namespace tenon::mcp
