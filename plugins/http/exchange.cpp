#include "exchange.hpp"

#include <sys/socket.h>

#include "failures.hpp"
#include "headers.hpp"

namespace tenon::http {
namespace {

constexpr std::size_t most_head_bytes = std::size_t{256} << 10;
constexpr long receive_buffer_bytes = 256L << 10;

class Transfer {
 public:
  Transfer(const Libcurl& curl, const Hop& hop, const Receiver& receiver, Call& call)
      : curl_(curl),
        hop_(hop),
        receiver_(receiver),
        call_(call),
        lines_(nullptr, curl.slist_free_all),
        easy_(curl.easy_init(), curl.easy_cleanup) {
    if (!easy_) throw std::bad_alloc();
    set_connection();
    set_message();
    set_callbacks();
  }

  Result<> run(CURLM* line) {
    const auto watch = call_.on_cancel([&] { curl_.multi_wakeup(line); });
    curl_.multi_add_handle(line, easy_.get());
    const auto detach = [&](CURL* easy) { curl_.multi_remove_handle(line, easy); };
    const std::unique_ptr<CURL, decltype(detach)> attached(easy_.get(), detach);
    while (true) {
      TENON_CHECK(proceed());
      int count = 0;
      if (curl_.multi_perform(line, &count) != CURLM_OK) return conclude(CURLE_FAILED_INIT);
      if (const CURLMsg* ended = curl_.multi_info_read(line, &count)) return conclude(ended->data.result);
      const auto now = Clock::now();
      if (now >= stalls_at_) {
        return fail(Code::timeout,
                    concat(hop_.address.origin, " was silent for ", hop_.request.stall_timeout_ms, " ms"),
                    "Try again, or allow a longer silence.");
      }
      const auto until = std::min({stalls_at_, hop_.deadline, now + std::chrono::minutes(1)});
      const auto wait = std::chrono::ceil<std::chrono::milliseconds>(std::max(until, now) - now);
      if (curl_.multi_poll(line, nullptr, 0, static_cast<int>(wait.count()), nullptr) != CURLM_OK)
        return conclude(CURLE_FAILED_INIT);
    }
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    if (curl_.easy_setopt(easy_.get(), option, value) != CURLE_OK)
      throw std::runtime_error(concat("libcurl refuses its option ", static_cast<int>(option)));
  }

  void set_connection() {
    set(CURLOPT_URL, hop_.address.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_NOSIGNAL, 1L);
    // Otherwise a cancellation would wait for a name's look-up to end.
    set(CURLOPT_QUICK_EXIT, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(hop_.request.connect_timeout_ms));
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_BUFFERSIZE, receive_buffer_bytes);
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    const auto authorities = [&](const char* variable, CURLoption for_server, CURLoption for_proxy) {
      const char* place = std::getenv(variable);
      if (place == nullptr || *place == '\0') return;
      set(for_server, place);
      set(for_proxy, place);
    };
    authorities("SSL_CERT_FILE", CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO);
    authorities("SSL_CERT_DIR", CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH);
  }

  void set_message() {
    const auto& method = hop_.request.method;
    if (method == "HEAD") {
      set(CURLOPT_NOBODY, 1L);
    } else if (!hop_.body.empty() || method == "POST" || method == "PUT" || method == "PATCH") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(hop_.body.size()));
      set(CURLOPT_POSTFIELDS, hop_.body.empty() ? "" : hop_.body.data());
    }
    set(CURLOPT_CUSTOMREQUEST, method.c_str());
    set(CURLOPT_USERAGENT, "tenon");
    if (hop_.request.decompress) set(CURLOPT_ACCEPT_ENCODING, "");
    for (const auto& line : header_lines(hop_.request.headers)) {
      curl_slist* first = curl_.slist_append(lines_.get(), line.c_str());
      if (first == nullptr) throw std::bad_alloc();
      if (!lines_) lines_.reset(first);
    }
    set(CURLOPT_HTTPHEADER, lines_.get());
  }

  void set_callbacks() {
    set(CURLOPT_HEADERFUNCTION, &deliver<&Transfer::take_line>);
    set(CURLOPT_WRITEFUNCTION, &deliver<&Transfer::take_body>);
    set(
        CURLOPT_OPENSOCKETFUNCTION, +[](void* /*self*/, curlsocktype /*purpose*/, curl_sockaddr* peer) {
          return ::socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
        });
    set(
        CURLOPT_PREREQFUNCTION,
        +[](void* self, char* /*peer*/, char* /*own*/, int /*port*/, int /*own_port*/) {
          static_cast<Transfer*>(self)->note_progress();
          return CURL_PREREQFUNC_OK;
        });
    set(
        CURLOPT_XFERINFOFUNCTION,
        +[](void* context, curl_off_t /*due*/, curl_off_t received, curl_off_t /*to_send*/, curl_off_t sent) {
          auto& self = *static_cast<Transfer*>(context);
          if (std::exchange(self.moved_, received + sent) != received + sent) self.note_progress();
          return 0;
        });
    set(CURLOPT_NOPROGRESS, 0L);
    for (const auto data : {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_PREREQDATA, CURLOPT_XFERINFODATA})
      set(data, this);
  }

  /// No exception may unwind through libcurl.
  template <Result<> (Transfer::*Take)(std::string_view)>
  static std::size_t deliver(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
    auto& self = *static_cast<Transfer*>(context);
    try {
      // One read may decompress to a great many pieces, so each of them checks.
      if (self.taken_) self.taken_ = self.proceed().and_then([&] { return (self.*Take)({bytes, size}); });
    } catch (...) {
      self.taken_ = fail(detail::current_error());
    }
    self.note_progress();  // Only now: the receiver's time is not the server's silence.
    return self.taken_ ? size : CURL_WRITEFUNC_ERROR;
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
    return fail(explain_failure(curl_, easy_.get(), code == CURLE_OK ? CURLE_PARTIAL_FILE : code,
                                hop_.address, detail_.data()));
  }

  const Libcurl& curl_;
  const Hop& hop_;
  const Receiver& receiver_;
  Call& call_;
  HeadReader reader_;
  Result<> taken_;
  std::size_t head_bytes_ = 0;
  curl_off_t moved_ = 0;
  Clock::time_point stalls_at_ = Clock::time_point::max();
  std::array<char, CURL_ERROR_SIZE> detail_{};
  Owned<curl_slist> lines_;
  Owned<CURL> easy_;
};

}  // namespace

Result<> exchange(const Libcurl& curl, const Hop& hop, const Receiver& receiver, Call& call) {
  auto& connections = call.state<Connections>();
  Line line = connections.take(hop.address.origin);
  auto outcome = Transfer(curl, hop, receiver, call).run(line.get());
  if (outcome) connections.give_back(hop.address.origin, std::move(line));
  return outcome;
}

}  // namespace tenon::http
