#include "net/connection.hpp"

#include <bit>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <charconv>

namespace tenon::server {
namespace {

namespace wire = beast::http;

/// A body up to this size is read before its sender is known, which saves a turn between threads.
constexpr std::uint64_t small_body_bytes = 64 << 10;
constexpr std::chrono::seconds heartbeat_interval{15};
constexpr std::chrono::seconds goodbye_time{2};

auto noting(Fault& fault) {
  return asio::redirect_error(asio::use_awaitable, fault);
}

Delivery delivery_of(Answer answer) {
  return {Progress::whole, std::move(answer.head), std::move(answer.body)};
}

Request request_of(const wire::request_header<>& head, const std::string& peer) {
  Request request{
      .method = std::string(head.method_string()), .path = std::string(head.target()), .peer = peer};
  for (const auto& line : head) {
    const auto [place, added] = request.headers.try_emplace(lower_case(line.name_string()), line.value());
    if (!added)
      place->second += concat(place->first == "cookie" ? "; " : ", ", std::string_view(line.value()));
  }
  return request;
}

bool expects_invitation(const wire::request_header<>& head) {
  return beast::iequals(head[wire::field::expect], "100-continue");
}

/// In English whatever the locale.
std::string http_date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  ::gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  const auto day = std::string_view("SunMonTueWedThuFriSat").substr(std::size_t{3} * parts.tm_wday, 3);
  const auto month =
      std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").substr(std::size_t{3} * parts.tm_mon, 3);
  return {text.data(),
          std::strftime(text.data(), text.size(), concat(day, ", %d ", month, " %Y %T GMT").c_str(), &parts)};
}

std::string address_text(const asio::ip::address& address) {
  const bool mapped = address.is_v6() && address.to_v6().is_v4_mapped();
  return mapped ? make_address_v4(asio::ip::v4_mapped, address.to_v6()).to_string() : address.to_string();
}

}  // namespace

Connection::Connection(Site& site, Traffic& traffic, Tcp::socket socket)
    : site_(site), traffic_(traffic), stream_(std::move(socket)), bell_(stream_.get_executor()) {
  Fault fault;
  std::ignore = stream_.socket().set_option(Tcp::no_delay(true), fault);
  peer_ = address_text(stream_.socket().remote_endpoint(fault).address());
  own_address_ = address_text(stream_.socket().local_endpoint(fault).address());
  traffic_.connections.insert(this);
  ++site_.metrics.connections;
}

Connection::~Connection() {
  close_exchange(false);
  traffic_.connections.erase(this);
  --site_.metrics.connections;
}

void Connection::start(bool over_limit) {
  asio::co_spawn(stream_.get_executor(), run(over_limit),
                 [self = shared_from_this()](const std::exception_ptr& thrown) {
                   self->cut();
                   try {
                     if (thrown) std::rethrow_exception(thrown);
                   } catch (...) {
                     self->site_.call.log_error("a connection failed: ", current_error().message);
                   }
                 });
}

void Connection::drain() {
  Fault fault;
  if (idle_ && buffer_.size() == 0 && stream_.socket().available(fault) == 0) return cut();
  bell_.cancel();
}

void Connection::cut() {
  gone_ = true;
  stream_.close();
  bell_.cancel();
}

void Connection::allow_idle_time() {
  stream_.expires_after(span_of(site_.settings.limits.idle_seconds));
}

void Connection::open_exchange() {
  manner_ = {};
  subscribed_ = false;
  exchange_ = std::make_shared<Exchange>(site_, [loop = stream_.get_executor(), weak = weak_from_this()] {
    asio::post(loop, [weak] {
      if (const auto self = weak.lock()) self->bell_.cancel();
    });
  });
}

void Connection::close_exchange(bool answered) {
  const auto exchange = std::exchange(exchange_, nullptr);
  if (!exchange) return;
  exchange->outbox.close();
  if (exchange->intake) exchange->intake->close();
  // It ends the watch for a departure. Nothing else waits on the socket now.
  Fault fault;
  std::ignore = stream_.socket().cancel(fault);
  if (!answered) exchange->cancel();
  if (!exchange->is_running()) return;
  // Sweeping at each power of two keeps the cost even when thousands leave at once.
  if (std::has_single_bit(traffic_.lingering.size())) traffic_.forget_ended();
  traffic_.lingering.push_back(exchange);
}

Connection::Task<> Connection::run(bool over_limit) {
  do {
    open_exchange();
    Delivery delivery;
    if (over_limit) {
      delivery = delivery_of(
          refusal({Code::unavailable,
                   concat("the server has its ", site_.settings.limits.connections, " connections"),
                   "Try again, or raise server.limits.connections."},
                  503, {{"retry-after", "1"}}));
    } else {
      delivery = co_await receive();
    }
    if (!delivery.head) co_return;
    bool sent = false;
    if (delivery.progress == Progress::whole) {
      sent = co_await send_whole(std::move(delivery));
    } else {
      ++site_.metrics.streams;
      sent = co_await send_stream(std::move(delivery));
      --site_.metrics.streams;
      close_exchange(!exchange_->is_running());
    }
    if (!sent) co_return;
  } while (manner_.keep_alive && !traffic_.draining);
  co_await say_goodbye();
}

Delivery Connection::refuse_unread(const Fault& fault) const {
  if (fault == wire::error::header_limit) {
    return delivery_of(
        refusal({Code::validation,
                 concat("the request's head is larger than ", site_.settings.limits.header_bytes, " bytes"),
                 "Send less, or raise server.limits.headerBytes."},
                431));
  }
  if (fault == wire::error::body_limit) {
    return delivery_of(refusal(
        {Code::validation, concat("the request's body is larger than ", exchange_->body_limit(), " bytes"),
         "Send less, or raise server.limits.bodyBytes."},
        413));
  }
  const bool left = fault.category() != make_error_code(wire::error::bad_method).category() ||
                    fault == wire::error::end_of_stream || fault == wire::error::partial_message;
  if (left) return {Progress::broken};
  return delivery_of(refusal({Code::validation, concat("the request is not valid HTTP: ", fault.message()),
                              "Speak HTTP/1.1, without TLS."}));
}

Connection::Task<Delivery> Connection::receive() {
  const auto parser = std::make_unique<Parser>();
  parser->header_limit(site_.settings.limits.header_bytes);
  parser->body_limit(std::numeric_limits<std::uint64_t>::max());
  Fault fault;
  allow_idle_time();
  idle_ = true;
  const auto head_bytes = co_await wire::async_read_header(stream_, buffer_, *parser, noting(fault));
  idle_ = false;
  manner_.began = Clock::now();
  // The parser counts only what it has to hold at once.
  if (!fault && head_bytes > site_.settings.limits.header_bytes) fault = wire::error::header_limit;
  if (fault) co_return refuse_unread(fault);

  const auto& head = parser->get();
  if (head.count(wire::field::transfer_encoding) > 0 && !parser->chunked())
    co_return refuse_unread(wire::error::bad_transfer_encoding);
  manner_.version = head.version();
  manner_.head_only = head.method() == wire::verb::head;
  manner_.keep_alive = parser->is_done() && parser->keep_alive();
  if (auto answer = exchange_->screen(request_of(head, peer_), own_address_))
    co_return delivery_of(std::move(*answer));
  if (!parser->is_done()) {
    if (parser->content_length().value_or(0) > exchange_->body_limit())
      co_return refuse_unread(wire::error::body_limit);
    parser->body_limit(exchange_->body_limit());
    if (exchange_->intake) co_return co_await relay_body(*parser);
    Delivery refused = co_await receive_body(*parser);
    if (refused.progress != Progress::admitted) co_return refused;
    manner_.keep_alive = parser->keep_alive();
  }
  if (exchange_->intake) exchange_->intake->feed({}, true);
  exchange_->respond(std::move(parser->get().body()));
  watch_for_departure();
  co_return co_await next_delivery();
}

Connection::Task<Delivery> Connection::receive_body(Parser& parser) {
  const auto length = parser.content_length();
  const bool expects = expects_invitation(parser.get());
  const bool admits_first = expects || !length || *length > small_body_bytes;
  if (admits_first) {
    exchange_->admit();
    Delivery verdict = co_await next_delivery();
    if (verdict.progress != Progress::admitted) co_return verdict;
  }

  Fault fault = co_await invite_body(expects, length.value_or(small_body_bytes));
  while (!fault && !parser.is_done()) {
    if (admits_first) allow_idle_time();
    co_await wire::async_read_some(stream_, buffer_, parser, noting(fault));
  }
  buffer_.shrink_to_fit();
  if (fault) co_return refuse_unread(fault);
  co_return Delivery{Progress::admitted};
}

Connection::Task<Fault> Connection::invite_body(bool expected, std::uint64_t length) {
  Fault fault;
  allow_idle_time();
  if (expected) {
    static constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
    co_await asio::async_write(stream_, asio::buffer(go_on), noting(fault));
  }
  // A chunk's head and the trailers are held whole, and no limit of the parser's covers them.
  buffer_.max_size(std::max<std::size_t>(buffer_.size(), 2 * small_body_bytes));
  buffer_.reserve(std::min(length, small_body_bytes));
  co_return fault;
}

/// Reads only what the handler asks for, so a route that refuses a request never gets its body sent.
Connection::Task<Delivery> Connection::relay_body(Parser& head) {
  const auto parser = std::make_unique<wire::request_parser<wire::buffer_body>>(std::move(head));
  parser->eager(true);
  exchange_->respond({});
  Delivery delivery = co_await next_delivery();
  Fault fault;
  if (delivery.progress == Progress::admitted)
    fault = co_await invite_body(expects_invitation(parser->get()), small_body_bytes);
  std::string piece(2 * small_body_bytes, '\0');
  auto& room = parser->get().body();
  while (delivery.progress == Progress::admitted) {
    room = {piece.data(), piece.size()};
    while (!fault && !parser->is_done() && room.size == piece.size()) {
      allow_idle_time();
      co_await wire::async_read_some(stream_, buffer_, *parser, noting(fault));
      if (fault == wire::error::need_buffer) fault = {};
    }
    if (fault) co_return refuse_unread(fault);
    exchange_->intake->feed({piece.data(), piece.size() - room.size}, parser->is_done());
    if (parser->is_done()) {
      manner_.keep_alive = parser->keep_alive();
      watch_for_departure();
    }
    delivery = co_await next_delivery();
  }
  exchange_->intake->close();
  buffer_.shrink_to_fit();
  co_return delivery;
}

void Connection::watch_for_departure() {
  stream_.socket().async_wait(
      Tcp::socket::wait_read, [weak = weak_from_this(), watched = std::weak_ptr(exchange_)](Fault fault) {
        const auto self = weak.lock();
        if (fault || !self || !self->exchange_ || self->exchange_ != watched.lock()) return;
        char next = 0;
        const auto count = ::recv(self->stream_.socket().native_handle(), &next, 1, MSG_PEEK | MSG_DONTWAIT);
        // More bytes are the next request. Then only a failed write shows that the client has left.
        if (count < 0 && (errno == EAGAIN || errno == EINTR)) return self->watch_for_departure();
        if (count <= 0) self->cut();
      });
}

Connection::Task<Delivery> Connection::next_delivery(Clock::duration patience) {
  const auto until = patience == Clock::duration::max() ? Clock::time_point::max() : Clock::now() + patience;
  while (!gone_) {
    Delivery delivery = exchange_->outbox.take();
    const bool flows = delivery.progress == Progress::streaming;
    if (flows && subscribed_ && traffic_.draining) delivery.progress = Progress::ended;
    const bool no_news =
        delivery.progress == Progress::waiting ||
        (delivery.progress == Progress::streaming && !delivery.head && delivery.bytes.empty());
    if (!no_news || Clock::now() >= until) co_return delivery;
    Fault rung;
    bell_.expires_at(until);
    co_await bell_.async_wait(noting(rung));
  }
  co_return Delivery{Progress::broken};
}

Connection::Message Connection::message_of(Response head) {
  site_.metrics.count(exchange_->route(), head.status, Clock::now() - manner_.began);
  head.headers.insert(exchange_->added_headers().begin(), exchange_->added_headers().end());
  head.headers.emplace("x-content-type-options", "nosniff");
  head.headers.emplace("date", http_date());
  Message message;
  message.version(manner_.version);
  message.result(static_cast<unsigned>(head.status));
  for (const auto& [name, values] : head.headers) {
    for (const auto value : split(values, '\n')) message.insert(name, value);
  }
  manner_.keep_alive = manner_.keep_alive && !traffic_.draining;
  message.keep_alive(manner_.keep_alive);
  return message;
}

Connection::Task<bool> Connection::send_message(Message& message, bool with_body) {
  const auto serializer = std::make_unique<wire::response_serializer<wire::string_body>>(message);
  serializer->split(!with_body);
  Fault fault;
  while (!fault && !(with_body ? serializer->is_done() : serializer->is_header_done())) {
    allow_idle_time();
    co_await wire::async_write_some(stream_, *serializer, noting(fault));
  }
  co_return !fault;
}

Connection::Task<bool> Connection::send_whole(Delivery delivery) {
  Message message = message_of(std::move(*delivery.head));
  close_exchange(true);
  if (message.result() != wire::status::no_content && message.result() != wire::status::not_modified) {
    message.content_length(delivery.bytes.size());
    message.body() = std::move(delivery.bytes);
  }
  co_return co_await send_message(message, !manner_.head_only);
}

Connection::Task<bool> Connection::send_stream(Delivery delivery) {
  const bool chunked = manner_.version >= 11;
  const bool beats = delivery.head->headers.contains("content-type") &&
                     delivery.head->headers["content-type"].starts_with("text/event-stream");
  subscribed_ = delivery.head->subscription;
  manner_.keep_alive = manner_.keep_alive && chunked;
  {
    Message message = message_of(std::move(*delivery.head));
    message.chunked(chunked);
    const bool sent = co_await send_message(message, false);
    if (!sent || manner_.head_only) co_return sent;
  }
  buffer_.shrink_to_fit();
  while (true) {
    if (chunked && !delivery.bytes.empty()) {
      std::array<char, 16> digits{};
      const std::string size(digits.data(),
                             std::to_chars(digits.begin(), digits.end(), delivery.bytes.size(), 16).ptr);
      delivery.bytes = concat(size, "\r\n", delivery.bytes, "\r\n");
    }
    if (chunked && delivery.progress == Progress::ended) delivery.bytes += "0\r\n\r\n";
    const bool sent = co_await send_part(delivery.bytes);
    if (!sent || delivery.progress != Progress::streaming)
      co_return sent&& delivery.progress == Progress::ended;
    std::string().swap(delivery.bytes);
    delivery = co_await next_delivery(beats ? heartbeat_interval : Clock::duration::max());
    if (delivery.progress == Progress::streaming && delivery.bytes.empty()) delivery.bytes = ":\n\n";
  }
}

Connection::Task<bool> Connection::send_part(std::string_view bytes) {
  Fault fault;
  while (!fault && !bytes.empty()) {
    allow_idle_time();
    const auto count = co_await stream_.async_write_some(asio::buffer(bytes), noting(fault));
    bytes.remove_prefix(count);
  }
  co_return !fault;
}

/// Closing a socket with unread bytes resets it, and the client might never see the response.
Connection::Task<> Connection::say_goodbye() {
  Fault fault;
  std::ignore = stream_.socket().shutdown(Tcp::socket::shutdown_send, fault);
  if (subscribed_) co_return;
  stream_.expires_after(goodbye_time);
  std::vector<char> ignored(16 << 10);
  while (!fault) co_await stream_.async_read_some(asio::buffer(ignored), noting(fault));
}

}  // namespace tenon::server
