#include <tenon/contracts/channels.hpp>
#include <tenon/contracts/jobs.hpp>
#include <tenon/tenon.hpp>

namespace {

using namespace tenon;

Result<channels::Sent> fly(const channels::Sending& sending, Call& /*call*/) {
  if (sending.message.text == "storm") return channels::not_sent({Code::conflict, "it is too windy"}, true);
  return channels::Sent{"ring 7"};
}

Result<Reply> land(const channels::Receiving& receiving, Call& call) {
  if (const auto challenge = receiving.request.queried("challenge"); !challenge.empty())
    return Reply{encode(channels::Received{.response = server::Response()}), std::string(challenge)};
  return Reply{encode(channels::Received{{{.id = "1", .from = "ada", .text = std::string(call.bytes())}}})};
}

Result<channels::Entry> answer(const jobs::Attempt<channels::Inbound>& job, Call& call) {
  const channels::Event& event = job.payload.event;
  return call.use(channels::send,
                  {job.payload.channel, {event.from, "You said " + event.text}, job.transaction});
}

}  // namespace

TENON_MODULE(module) {
  channels::adapter(module, channels::sender_kind, "pigeon", {.max_text_bytes = 20}, fly);
  channels::adapter(module, channels::receiver_kind, "pigeon", {}, land);
  jobs::handle(module, jobs::Job<channels::Inbound>{"pigeon.answer", "Answers an event"}, answer);
}
