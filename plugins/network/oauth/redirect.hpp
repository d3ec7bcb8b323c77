// The loopback address to which the browser brings the authorization server's answer (RFC 8252).
#pragma once

#include <condition_variable>
#include <thread>

#include "tenon/module.hpp"
#include "tenon/support/url.hpp"

namespace tenon::oauth {

void add_redirect_route(Module& module);

inline std::string redirect_uri(std::uint16_t port) {
  return concat("http://127.0.0.1:", port, "/callback");
}

/// It listens for as long as it lives.
class Redirect {
 public:
  /// Port 0 takes a free one.
  static Result<std::unique_ptr<Redirect>> open(Call& call, std::uint16_t port);
  Redirect(const Redirect&) = delete;
  Redirect& operator=(const Redirect&) = delete;
  ~Redirect();

  std::uint16_t port() const { return port_; }
  /// Only a request that has this gets through.
  const std::string& state() const { return state_; }
  /// The query that the browser brings.
  Result<url::Query> await();
  void arrive(url::Query query);

 private:
  explicit Redirect(Call& call);
  void listen(std::uint16_t port);

  Call& call_;
  const std::string state_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint16_t port_ = 0;
  std::optional<url::Query> arrived_;
  std::optional<Error> ended_;
  std::atomic<tenon_call> listening_ = 0;
  std::jthread thread_;
};

}  // namespace tenon::oauth
