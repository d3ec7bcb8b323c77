#include "worker/packet.hpp"

#include <numeric>

#include "tenon/request.hpp"

namespace tenon::runtime {

static_assert(std::has_unique_object_representations_v<PacketHeader>,
              "Padding would leak the host's memory.");

tenon_payload Packet::payload() const {
  return {detail::to_abi(json), detail::to_abi(bytes)};
}

Packet& Packet::carry(const tenon_payload* payload) {
  if (payload == nullptr) return *this;
  json = detail::from_abi(payload->json);
  bytes = detail::from_abi(payload->bytes);
  return *this;
}

Packet& Packet::carry(const tenon_request& request) {
  flags = request.flags;
  kind = detail::from_abi(request.kind);
  name = detail::from_abi(request.name);
  options = detail::from_abi(request.options);
  return carry(&request.input);
}

tenon_request Packet::request() const {
  return {sizeof(tenon_request), flags,     detail::to_abi(kind),
          detail::to_abi(name),  payload(), detail::to_abi(options)};
}

bool Packet::fits() const {
  std::size_t size = 0;
  for (const auto text : texts) size += (this->*text).size();
  return size <= max_packet_bytes;
}

PacketHeader PacketHeader::of(const Packet& packet) {
  PacketHeader header{static_cast<std::uint16_t>(packet.op),
                      packet.marks,
                      packet.status,
                      packet.flags,
                      {},
                      packet.subject,
                      packet.number};
  for (std::size_t i = 0; i < Packet::texts.size(); ++i)
    header.sizes[i] = static_cast<std::uint32_t>((packet.*Packet::texts[i]).size());
  return header;
}

std::size_t PacketHeader::body_size() const {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
}

bool PacketHeader::valid() const {
  return op <= static_cast<std::uint16_t>(Op::take_handle) && body_size() <= max_packet_bytes;
}

Packet PacketHeader::with(const char* body) const {
  Packet packet{static_cast<Op>(op), static_cast<std::uint8_t>(marks), status, flags, subject, number};
  for (std::size_t i = 0; i < sizes.size(); body += sizes[i++]) packet.*Packet::texts[i] = {body, sizes[i]};
  return packet;
}

}  // namespace tenon::runtime
