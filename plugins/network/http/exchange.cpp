#include "exchange.hpp"

#include "easy.hpp"
#include "failures.hpp"
#include "headers.hpp"
#include "reach.hpp"

namespace tenon::http {
namespace {

constexpr std::size_t most_head_bytes = std::size_t{256} << 10;
constexpr long receive_buffer_bytes = 256L << 10;

class Transfer {
 public:
  Transfer(const Hop& hop, const Receiver& receiver, Call& call)
      : hop_(hop), receiver_(receiver), call_(call) {
    set_connection();
    set_message();
    set_callbacks();
  }

  Result<> run(CURLM* line) {
    TENON_TRY(code, easy_.perform(line, call_, [this] { return patience(); }));
    return conclude(code);
  }

 private:
  Result<std::chrono::milliseconds> patience() const {
    TENON_CHECK(proceed());
    const auto now = Clock::now();
    if (now >= stalls_at_) {
      return fail(Code::timeout,
                  concat(hop_.address.origin, " was silent for ", hop_.request.stall_timeout_ms, " ms"),
                  "Try again, or allow a longer silence.");
    }
    const auto until = std::min({stalls_at_, hop_.deadline, now + std::chrono::minutes(1)});
    return std::chrono::ceil<std::chrono::milliseconds>(std::max(until, now) - now);
  }

  void set_connection() {
    easy_.set(CURLOPT_URL, hop_.address.url.c_str());
    easy_.set(CURLOPT_PROTOCOLS_STR, "http,https");
    easy_.set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(hop_.request.connect_timeout_ms));
    easy_.set(CURLOPT_TCP_KEEPALIVE, 1L);
    easy_.set(CURLOPT_BUFFERSIZE, receive_buffer_bytes);
    easy_.set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (hop_.pinned) {
      easy_.set_list(CURLOPT_CONNECT_TO, {concat("::", ip_text(*hop_.pinned), ':')});
    } else if (hop_.public_only) {
      easy_.set(CURLOPT_PROXY, "");
    }
    easy_.set(CURLOPT_OPENSOCKETFUNCTION, &open_if_allowed);
    easy_.set(CURLOPT_OPENSOCKETDATA, this);
  }

  static curl_socket_t open_if_allowed(void* context, curlsocktype /*purpose*/, curl_sockaddr* peer) {
    auto& self = *static_cast<Transfer*>(context);
    const Hop& hop = self.hop_;
    const Ip ip = hop.pinned.value_or(ip_in(peer->addr).value_or(Ip()));
    // The port stands at one place in both families. Another than the URL's is a proxy's.
    const auto port = hop.address.port_number();
    const bool is_the_host =
        hop.pinned || ntohs(reinterpret_cast<const sockaddr_in&>(peer->addr).sin_port) == port;
    const auto what = is_the_host && lists_host(hop.denied, ip_text(ip), port)
                          ? "at an address that permissions.network.deny lists"
                      : hop.public_only ? range_of(ip)
                                        : std::string_view();
    if (what.empty()) return ::socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
    self.refused_ = what;
    return CURL_SOCKET_BAD;
  }

  void set_message() {
    const auto& method = hop_.request.method;
    if (method == "HEAD") {
      easy_.set(CURLOPT_NOBODY, 1L);
    } else if (hop_.request.streamed_body) {
      easy_.set(CURLOPT_UPLOAD, 1L);
      easy_.set(CURLOPT_READFUNCTION, &supply);
      easy_.set(CURLOPT_READDATA, this);
      if (const auto size = hop_.request.body_bytes)
        easy_.set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(*size));
    } else if (!hop_.body.empty() || method == "POST" || method == "PUT" || method == "PATCH") {
      easy_.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(hop_.body.size()));
      easy_.set(CURLOPT_POSTFIELDS, hop_.body.empty() ? "" : hop_.body.data());
    }
    easy_.set(CURLOPT_CUSTOMREQUEST, method.c_str());
    easy_.set(CURLOPT_USERAGENT, "tenon");
    if (hop_.request.decompress) easy_.set(CURLOPT_ACCEPT_ENCODING, "");
    easy_.set_list(CURLOPT_HTTPHEADER, header_lines(hop_.request.headers));
  }

  void set_callbacks() {
    easy_.set(CURLOPT_HEADERFUNCTION, &deliver<&Transfer::take_line>);
    easy_.set(CURLOPT_WRITEFUNCTION, &deliver<&Transfer::take_body>);
    easy_.set(
        CURLOPT_PREREQFUNCTION,
        +[](void* self, char* /*peer*/, char* /*own*/, int /*port*/, int /*own_port*/) {
          static_cast<Transfer*>(self)->note_progress();
          return CURL_PREREQFUNC_OK;
        });
    easy_.set(
        CURLOPT_XFERINFOFUNCTION,
        +[](void* context, curl_off_t /*due*/, curl_off_t received, curl_off_t /*to_send*/, curl_off_t sent) {
          auto& self = *static_cast<Transfer*>(context);
          if (std::exchange(self.moved_, received + sent) != received + sent) self.note_progress();
          return 0;
        });
    easy_.set(CURLOPT_NOPROGRESS, 0L);
    for (const auto data : {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_PREREQDATA, CURLOPT_XFERINFODATA})
      easy_.set(data, this);
  }

  /// No exception may unwind through libcurl.
  template <Result<> (Transfer::*Take)(std::string_view)>
  static std::size_t deliver(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
    auto& self = *static_cast<Transfer*>(context);
    try {
      // One read may decompress to a great many pieces, so each of them checks.
      if (self.taken_) self.taken_ = self.proceed().and_then([&] { return (self.*Take)({bytes, size}); });
    } catch (...) {
      self.taken_ = fail(current_error());
    }
    self.note_progress();  // Only now: the receiver's time is not the server's silence.
    return self.taken_ ? size : CURL_WRITEFUNC_ERROR;
  }

  static std::size_t supply(char* buffer, std::size_t /*one*/, std::size_t size, void* context) {
    auto& self = *static_cast<Transfer*>(context);
    Result<std::size_t> count;
    try {
      count = self.read_body({buffer, size});
    } catch (...) {
      count = fail(current_error());
    }
    self.note_progress();
    if (!count) self.taken_ = fail(count.error());
    return count.value_or(CURL_READFUNC_ABORT);
  }

  /// The server never gets what looks like a whole body unless it is one.
  Result<std::size_t> read_body(std::span<char> buffer) {
    TENON_TRY(count, call_.read(buffer));
    supplied_ += count;
    const auto promised = hop_.request.body_bytes;
    if (!promised || (count > 0 && supplied_ < *promised)) return count;
    char more = 0;
    TENON_TRY(surplus, count > 0 ? call_.read({&more, 1}) : 0);
    if (supplied_ == *promised && surplus == 0) return count;
    return fail(Code::validation, concat("the request's body does not have ", *promised, " bytes"),
                "Correct bodyBytes, or leave it out.");
  }

  Result<> take_line(std::string_view line) {
    head_bytes_ += line.size();
    if (head_bytes_ > most_head_bytes) {
      return fail(Code::validation,
                  concat("the headers from ", hop_.address.origin, " are larger than ", most_head_bytes >> 10,
                         " KiB"),
                  "Check the address.");
    }
    if (reader_.complete()) return {};  // A trailer.
    reader_.take(line);
    if (!reader_.complete()) return {};
    reader_.head().url = hop_.address.without_user;
    return receiver_.on_head(reader_.head());
  }

  Result<> take_body(std::string_view bytes) {
    if (!reader_.complete()) return conclude(CURLE_WEIRD_SERVER_REPLY);
    return bytes.empty() ? Result<>() : receiver_.on_body(bytes);
  }

  void note_progress() {
    stalls_at_ = Clock::now() + std::chrono::milliseconds(hop_.request.stall_timeout_ms);
  }

  Result<> proceed() const {
    TENON_CHECK(call_.proceed());
    if (Clock::now() < hop_.deadline) return {};
    return fail(Code::timeout,
                concat("the request to ", hop_.address.origin, " took more than ",
                       hop_.request.timeout_ms.value_or(0), " ms"),
                "Try again, or allow it more time.");
  }

  Result<> conclude(CURLcode code) const {
    TENON_CHECK(taken_);
    if (code == CURLE_OK && reader_.complete()) return {};
    if (!refused_.empty()) return fail(out_of_reach(hop_.address, refused_));
    return fail(explain_failure(easy_.get(), code == CURLE_OK ? CURLE_PARTIAL_FILE : code, hop_.address,
                                easy_.detail()));
  }

  const Hop& hop_;
  const Receiver& receiver_;
  Call& call_;
  HeadReader reader_;
  Result<> taken_;
  std::string_view refused_;
  std::size_t head_bytes_ = 0;
  curl_off_t moved_ = 0;
  Clock::time_point stalls_at_ = Clock::time_point::max();
  std::uint64_t supplied_ = 0;
  Easy easy_;
};

}  // namespace

Result<> exchange(const Hop& hop, const Receiver& receiver, Call& call) {
  auto& connections = call.state<Connections>();
  // A connection that was not checked must not serve a request that needs the check.
  const std::string purpose = concat(hop.public_only ? "public " : "", hop.address.origin);
  Line line = connections.take(purpose);
  auto outcome = Transfer(hop, receiver, call).run(line.get());
  if (outcome) connections.give_back(purpose, std::move(line));
  return outcome;
}

}  // namespace tenon::http
