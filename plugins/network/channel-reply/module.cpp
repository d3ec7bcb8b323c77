// A module of its own, so that no agent is offered the tool where there are no channels.

#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/channels.hpp"
#include "tenon/tenon.hpp"

namespace tenon::channels {
namespace {

struct Replied {
  std::string id;
  State state = State::sent;
  static constexpr auto fields = tenon::fields(
      field("id", &Replied::id), field("state", &Replied::state, "One that is queued is sent later"));
};

/// The model chooses the words, and never the recipient.
Result<Replied> send_reply(const Words& input, Call& call) {
  TENON_TRY(reply, call.use(reply_to_run, input));
  TENON_TRY(entry, call.use(send, reply));
  return Replied{entry.id, entry.state};
}

Result<std::string> preview_reply(const Words& input, Call& call) {
  TENON_TRY(reply, call.use(reply_to_run, input));
  return concat("To ", reply.message.to, ", through ", reply.channel, ":\n\n", input.text, '\n');
}

}  // namespace
}  // namespace tenon::channels

TENON_MODULE(module) {
  module
      .tool("channel_reply", "Answer the person whose message on a channel started this run",
            tenon::channels::send_reply)
      .lane(tenon::Lane::conversation)
      .audience(tenon::ToolAudience::customer)
      .needs_approval();
  module.contribute(std::string(tenon::agent::preview_kind), "channel_reply", tenon::channels::preview_reply);
}
