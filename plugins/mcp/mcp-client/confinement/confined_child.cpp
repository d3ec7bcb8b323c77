#include "confinement/confined_child.hpp"

#include <future>
#include <thread>

namespace tenon::mcp {
namespace {

/// It is one call of the module's own, which lasts as long as the server.
class ConfinedChild final : public Child {
 public:
  ConfinedChild(const Link& own, Request request, Streams streams) : own_(own) {
    auto started = std::make_shared<std::promise<tenon_call>>();
    call_ = started->get_future().share();
    request.on_start = [started](tenon_call call) { started->set_value(call); };
    thread_ = std::jthread([this, request = std::move(request), streams = std::move(streams)]() mutable {
      const auto reply = own_.call(std::move(request));
      ending_ = reply ? concat("exited with status ", member_as<int>(reply->json, "status"))
                      : concat("cannot start: ", reply.error().message, ". ", reply.error().hint);
      streams = {};
      ended_.raise();
    });
  }

  ~ConfinedChild() override { stop(); }

  int ended() const override { return ended_.descriptor(); }

  std::string stop() override {
    using namespace std::chrono_literals;
    // A call that is refused at once never starts.
    while (!ends_within(0ms) && call_.wait_for(10ms) != std::future_status::ready) {
    }
    if (!ends_within(0ms)) own_.cancel(call_.get());
    if (thread_.joinable()) thread_.join();
    return ending_;
  }

 private:
  Link own_;
  Wakeup ended_;
  std::shared_future<tenon_call> call_;
  std::string ending_;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<Child>> spawn_confined(const Instance& instance, sandbox::Apart program,
                                              Streams streams,
                                              std::function<bool(const std::string& host)> may_reach,
                                              std::function<void(std::string_view)> on_refusal) {
  program.streams = {streams[0].get(), streams[1].get(), streams[2].get()};
  program.process = ::getpid();
  Request request{.kind = "service", .name = std::string(sandbox::run_apart.name), .input = encode(program)};
  request.on_event = [on_refusal = std::move(on_refusal)](const Json& event, std::string_view /*bytes*/) {
    if (text_of(event, "type") == "refused") on_refusal(text_of(event, "message"));
  };
  request.on_question = [may_reach =
                             std::move(may_reach)](const Json& question) -> std::optional<Result<Reply>> {
    return Reply{text_of(question, "type") == sandbox::host_needed &&
                 may_reach(std::string(text_of(question, "host")))};
  };
  return std::make_unique<ConfinedChild>(Link(instance.abi(), 0), std::move(request), std::move(streams));
}

}  // namespace tenon::mcp
