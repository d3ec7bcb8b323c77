// Packets over a stream socket. The two sides take turns, so a read never meets a second packet.
#pragma once

#include <memory>

#include "worker/packet.hpp"

namespace tenon::runtime {

/// Decides how long to wait for the other side. It is asked after each of that side's requests, and each time
/// that the socket's timeout passes.
class Patience {
 public:
  virtual ~Patience() = default;
  virtual bool lasts() = 0;
};

/// A packet with the memory that its texts point into.
class Received : public Packet {
 public:
  Received() {}  // NOLINT(modernize-use-equals-default): that would clear the buffer
  Received(const Received&) = delete;
  Received& operator=(const Received&) = delete;

  /// False at the end of the stream, for bytes that are no packet, and when `patience` ends.
  bool read(int socket, Patience* patience);

 private:
  std::array<char, 2048> small_;
  std::unique_ptr<char[]> large_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch every page
};

/// Stays awake for a moment, until there is something to read. Most replies come sooner than a thread that
/// has gone to sleep would be back.
void linger_for_reply(int socket);

/// The packet must fit.
bool send_packet(int socket, const Packet& packet, Patience* patience);

}  // namespace tenon::runtime
