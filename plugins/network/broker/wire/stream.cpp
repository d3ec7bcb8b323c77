#include "wire/stream.hpp"

#include <netinet/tcp.h>
#include <openssl/err.h>

namespace tenon::network {
namespace {

Result<Attempt> plain_outcome(ssize_t result, short events) {
  if (result >= 0) return Attempt{static_cast<std::size_t>(result)};
  if (errno == EAGAIN || errno == EINTR) return Attempt{0, events};
  return fail(system_error("use", "the connection"));
}

}  // namespace

Stream::Stream(Descriptor socket, const Wakeup& gone) : socket_(std::move(socket)), gone_(gone) {
  const int on = 1;
  ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

Result<Attempt> Stream::outcome_of(int result) const {
  if (result > 0) return Attempt{static_cast<std::size_t>(result)};
  const int cause = SSL_get_error(tls_.get(), result);
  if (cause == SSL_ERROR_ZERO_RETURN) return Attempt{};
  if (cause == SSL_ERROR_WANT_READ) return Attempt{0, POLLIN};
  if (cause == SSL_ERROR_WANT_WRITE) return Attempt{0, POLLOUT};
  const long verdict = SSL_get_verify_result(tls_.get());
  const char* said = verdict != X509_V_OK ? X509_verify_cert_error_string(verdict)
                                          : ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return fail(Code::unavailable, concat("TLS failed: ", said != nullptr ? said : "the connection ended"));
}

Result<Attempt> Stream::try_read(std::span<char> buffer) {
  const std::scoped_lock lock(using_tls_);
  if (tls_) return outcome_of(SSL_read(tls_.get(), buffer.data(), static_cast<int>(buffer.size())));
  return plain_outcome(::recv(socket_.get(), buffer.data(), buffer.size(), 0), POLLIN);
}

Result<Attempt> Stream::try_write(std::string_view bytes) {
  const std::scoped_lock lock(using_tls_);
  auto tried = tls_ ? outcome_of(SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size())))
                    : plain_outcome(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL), POLLOUT);
  if (tried && tried->count == 0 && tried->awaits == 0)
    return fail(Code::unavailable, "the connection has ended");
  return tried;
}

Result<std::size_t> Stream::receive(std::span<char> buffer) {
  while (true) {
    TENON_TRY(tried, try_read(buffer));
    if (tried.awaits == 0) return tried.count;
    TENON_CHECK(wait_for(tried.awaits));
  }
}

Result<> Stream::write(std::string_view bytes) {
  while (!bytes.empty()) {
    TENON_TRY(tried, try_write(bytes));
    bytes.remove_prefix(tried.count);
    if (tried.awaits != 0) TENON_CHECK(wait_for(tried.awaits));
  }
  return {};
}

void Stream::finish() {
  if (tls_ && SSL_shutdown(tls_.get()) < 0) ERR_clear_error();
  ::shutdown(socket_.get(), SHUT_WR);
}

Result<> Stream::wait_for(short events, const Deadline& deadline) const {
  std::array<pollfd, 2> watched{{{socket_.get(), events}, {gone_.descriptor(), POLLIN}}};
  if (!wait_for_any(watched, deadline)) return fail(Code::timeout, "it gave no answer in time");
  if (watched[0].revents != 0 ||
      (events == POLLOUT && wait_for_any(std::span(watched).first(1), Deadline(parting_time))))
    return {};
  return fail(Code::cancelled, "the sandbox has ended");
}

bool Stream::has_news() const {
  pollfd ready{socket_.get(), POLLIN};
  return !unread().empty() || ::poll(&ready, 1, 0) != 0;
}

std::optional<char> Stream::peek(const Deadline& deadline) {
  if (!unread().empty()) return unread().front();
  char first = 0;
  if (wait_for(POLLIN, deadline) && ::recv(socket_.get(), &first, 1, MSG_PEEK) == 1) return first;
  return std::nullopt;
}

Result<> Stream::start_tls(Owned<SSL> tls) {
  if (!unread().empty()) return fail(Code::validation, "TLS began before the tunnel stood");
  tls_ = std::move(tls);
  SSL_set_fd(tls_.get(), socket_.get());
  SSL_set_mode(tls_.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  // HTTP has its own framing, and many servers just close.
  SSL_set_options(tls_.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  const Deadline deadline(std::chrono::seconds(30));
  while (true) {
    TENON_TRY(tried, outcome_of(SSL_do_handshake(tls_.get())));
    if (tried.count > 0) return {};
    if (tried.awaits == 0) return fail(Code::unavailable, "TLS failed: the connection ended");
    TENON_CHECK(wait_for(tried.awaits, deadline));
  }
}

}  // namespace tenon::network
