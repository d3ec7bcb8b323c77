// HTTP/1.1 on one socket. All of it runs on the event loop.
#pragma once

// Asio 1.81 uses std::exchange without its header.
#include <utility>
//
#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <set>

#include "road/exchange.hpp"

namespace tenon::server {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Tcp = asio::ip::tcp;
using Fault = boost::system::error_code;

class Connection;

/// What a drain waits for.
struct Traffic {
  std::set<Connection*> connections;
  /// Those whose call goes on after their response.
  std::vector<std::shared_ptr<Exchange>> lingering;
  bool draining = false;

  void forget_ended() {
    std::erase_if(lingering, [](const auto& exchange) { return !exchange->is_running(); });
  }
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Site& site, Traffic& traffic, Tcp::socket socket);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// It lives until it has served its last request. With `over_limit` that is a refusal.
  void start(bool over_limit);
  /// Ends it now if it is idle or a subscription, and otherwise after its response.
  void drain();
  void cut();

 private:
  using Parser = beast::http::request_parser<beast::http::string_body>;
  using Message = beast::http::response<beast::http::string_body>;
  template <class T = void>
  using Task = asio::awaitable<T>;

  /// What the request says of its response's form.
  struct Manner {
    unsigned version = 11;
    bool keep_alive = false;
    bool head_only = false;
    Clock::time_point began = Clock::now();
  };

  Task<> run(bool over_limit);
  /// These give the start of the response, or `broken` if there is to be none.
  Task<Delivery> receive();
  Task<Delivery> receive_body(Parser& parser);
  Task<Delivery> relay_body(Parser& head);
  Task<Delivery> next_delivery(Clock::duration patience = Clock::duration::max());
  /// These return whether the response went out in full.
  Task<bool> send_whole(Delivery delivery);
  Task<bool> send_stream(Delivery delivery);
  Task<bool> send_part(std::string_view bytes);
  Task<bool> send_message(Message& message, bool with_body);
  Task<> say_goodbye();
  /// Before the first read of a body.
  Task<Fault> invite_body(bool expected, std::uint64_t length);

  void open_exchange();
  void close_exchange(bool answered);
  Delivery refuse_unread(const Fault& fault) const;
  Message message_of(Response head);
  void watch_for_departure();
  void allow_idle_time();

  Site& site_;
  Traffic& traffic_;
  beast::tcp_stream stream_;
  /// Cancelled when there is news.
  asio::steady_timer bell_;
  beast::flat_buffer buffer_;
  std::string peer_;
  std::string own_address_;
  std::shared_ptr<Exchange> exchange_;
  Manner manner_;
  bool idle_ = false;
  bool subscribed_ = false;
  bool gone_ = false;
};

}  // namespace tenon::server
