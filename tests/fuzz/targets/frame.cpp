// What a worker sends its host.
#include <sys/socket.h>

#include <tenon/support/file.hpp>

#include "fuzz.hpp"
#include "worker/channel.hpp"

namespace {

/// Whether a packet arrives, where `send` writes all that the other side does.
bool arrives(tenon::runtime::Received& packet, const std::function<void(int)>& send) {
  std::array<int, 2> ends{};
  expect(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "there are sockets");
  const tenon::Descriptor host(ends[0]);
  send(tenon::Descriptor(ends[1]).get());
  return packet.read(host.get(), nullptr);
}

}  // namespace

void fuzz(std::string_view input) {
  using namespace tenon::runtime;
  Received first;
  if (!arrives(first, [&](int socket) { ::send(socket, input.data(), input.size(), MSG_DONTWAIT); })) return;
  expect(first.op <= Op::take_handle && first.fits(), "a packet is one that the host knows");
  const tenon_payload payload = first.payload();
  passed(tenon::detail::to_reply(first.status, payload));
  passed(tenon::parse_json(first.options).and_then(tenon::decode<tenon::CallOptions>));

  Received second;
  expect(arrives(second, [&](int socket) { send_packet(socket, first, nullptr); }), "it can be sent on");
  for (const auto text : Packet::texts) expect(first.*text == second.*text, "its texts arrive unchanged");
}
