// One TCP connection, perhaps under TLS.
#pragma once

#include <openssl/ssl.h>

#include <mutex>

#include "protocol/inbox.hpp"
#include "tenon/support/process.hpp"

namespace tenon::network {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Once a sandbox is gone, what it had sent still gets this long to arrive.
inline constexpr std::chrono::seconds parting_time{1};

/// A read or write that does not block. With neither bytes nor an event to wait for, the stream has ended.
struct Attempt {
  std::size_t count = 0;
  short awaits = 0;
};

/// One thread may read while another writes.
class Stream final : public Inbox {
 public:
  /// `socket` does not block. Waits end when `gone` is raised.
  Stream(Descriptor socket, const Wakeup& gone);

  int descriptor() const { return socket_.get(); }
  bool is_secure() const { return tls_ != nullptr; }
  const Wakeup& gone() const { return gone_; }

  Result<Attempt> try_read(std::span<char> buffer);
  Result<Attempt> try_write(std::string_view bytes);
  Result<> write(std::string_view bytes);
  /// Tells the other side that no more comes.
  void finish();

  Result<> wait_for(short events, const Deadline& deadline = {}) const;
  /// Whether something can be read without waiting, if only the end.
  bool has_news() const;
  /// The next byte, which stays unread. Nothing if none comes in time.
  std::optional<char> peek(const Deadline& deadline);

  /// `tls` knows its role. Nothing may have been read beyond what came before the handshake.
  Result<> start_tls(Owned<SSL> tls);

 private:
  Result<std::size_t> receive(std::span<char> buffer) override;
  Result<Attempt> outcome_of(int result) const;

  Descriptor socket_;
  const Wakeup& gone_;
  std::mutex using_tls_;
  Owned<SSL> tls_{nullptr, SSL_free};
};

}  // namespace tenon::network
