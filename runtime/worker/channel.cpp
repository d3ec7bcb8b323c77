#include "worker/channel.hpp"

#include <sched.h>
#include <sys/socket.h>

#include <cerrno>
#include <chrono>
#include <cstring>

namespace tenon::runtime {
namespace {

bool may_try_again(Patience* patience) {
  return errno == EINTR || (errno == EAGAIN && (patience == nullptr || patience->lasts()));
}

/// Reads until `size` is at least `wanted`.
bool fill_buffer(int socket, char* buffer, std::size_t& size, std::size_t wanted, std::size_t capacity,
                 Patience* patience) {
  while (size < wanted) {
    const auto count = ::recv(socket, buffer + size, capacity - size, 0);
    if (count == 0 || (count < 0 && !may_try_again(patience))) return false;
    if (count > 0) size += static_cast<std::size_t>(count);
  }
  return true;
}

bool send_bytes(int socket, std::string_view bytes, Patience* patience) {
  while (!bytes.empty()) {
    const auto count = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && !may_try_again(patience)) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace

void linger_for_reply(int socket) {
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  for (char first = 0; ::recv(socket, &first, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN &&
                       std::chrono::steady_clock::now() < until;)
    ::sched_yield();  // The other side may be waiting for this processor.
}

bool Received::read(int socket, Patience* patience) {
  PacketHeader header;
  std::size_t size = 0;
  char* buffer = small_.data();
  if (!fill_buffer(socket, buffer, size, sizeof header, small_.size(), patience)) return false;
  std::memcpy(&header, buffer, sizeof header);
  const std::size_t whole = sizeof header + header.body_size();
  if (!header.valid() || size > whole) return false;
  large_.reset(whole > small_.size() ? new char[whole] : nullptr);
  if (large_) buffer = static_cast<char*>(std::memcpy(large_.get(), buffer, size));
  if (!fill_buffer(socket, buffer, size, whole, whole, patience)) return false;
  static_cast<Packet&>(*this) = header.with(buffer + sizeof header);
  return true;
}

bool send_packet(int socket, const Packet& packet, Patience* patience) {
  // Small texts are gathered into one write, and a large one goes from where it is.
  std::array<char, 8192> gathered;
  const PacketHeader header = PacketHeader::of(packet);
  std::memcpy(gathered.data(), &header, sizeof header);
  std::size_t size = sizeof header;
  for (const auto member : Packet::texts) {
    const std::string_view text = packet.*member;
    if (text.size() <= gathered.size() - size) {
      size += text.copy(gathered.data() + size, text.size());
      continue;
    }
    if (!send_bytes(socket, {gathered.data(), size}, patience) || !send_bytes(socket, text, patience))
      return false;
    size = 0;
  }
  return send_bytes(socket, {gathered.data(), size}, patience);
}

}  // namespace tenon::runtime
