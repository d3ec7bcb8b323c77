#include "protocol/http.hpp"

#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <charconv>

#include "tenon/support/text.hpp"

namespace tenon::network {

namespace wire = boost::beast::http;

struct MessageReader::Parser {
  virtual ~Parser() = default;
  virtual Result<std::optional<Head>> read_head(Inbox& inbox) = 0;
  virtual Result<std::string_view> read_body(Inbox& inbox) = 0;
};

namespace {

constexpr std::uint32_t most_head_bytes = 128 << 10;
constexpr std::array hop_fields{"connection",          "content-length",   "keep-alive",
                                "proxy-authorization", "proxy-connection", "te",
                                "transfer-encoding",   "trailer",          "upgrade"};

template <bool is_request>
class BeastParser final : public MessageReader::Parser {
 public:
  explicit BeastParser(bool skips_body) {
    parser_.header_limit(most_head_bytes);
    parser_.body_limit(UINT64_MAX);
    parser_.skip(skips_body);
  }

  Result<std::optional<Head>> read_head(Inbox& inbox) override {
    if (inbox.unread().empty() && !inbox.fill().value_or(false)) return std::nullopt;
    while (!parser_.is_header_done()) TENON_CHECK(advance(inbox));
    const auto& message = parser_.get();
    Head head{.is_old = message.version() < 11,
              .chunked = parser_.chunked(),
              .has_body = !parser_.is_done(),
              .keeps_alive = parser_.keep_alive()};
    if constexpr (is_request) {
      head.method = message.method_string();
      head.target = message.target();
    } else {
      head.status = message.result_int();
      head.reason = message.reason();
      if (head.status < 100) return fail(Code::validation, "its status is below 100");
    }
    if (const auto length = parser_.content_length()) head.length = *length;
    if (parser_.upgrade()) head.upgrade = message[wire::field::upgrade];
    for (const auto& it : message) {
      const auto name = lower_case(std::string(it.name_string()));
      if (name == "transfer-encoding" && lower_case(std::string(it.value())) != "chunked")
        return fail(Code::validation, "it has an unknown transfer encoding");
      if (!has(hop_fields, name)) head.fields.emplace_back(it.name_string(), it.value());
    }
    return head;
  }

  Result<std::string_view> read_body(Inbox& inbox) override {
    auto& body = parser_.get().body();
    body.data = piece_.data();
    body.size = piece_.size();
    while (!parser_.is_done() && body.size == piece_.size()) TENON_CHECK(advance(inbox));
    return std::string_view(piece_.data(), piece_.size() - body.size);
  }

 private:
  Result<> advance(Inbox& inbox) {
    boost::beast::error_code fault = wire::error::need_more;
    if (const auto bytes = inbox.unread(); !bytes.empty())
      inbox.consume(parser_.put(boost::asio::const_buffer(bytes.data(), bytes.size()), fault));
    // A chunk's own line has no other limit.
    if (fault == wire::error::header_limit ||
        (fault == wire::error::need_more && inbox.unread().size() > most_head_bytes))
      return fail(Code::validation, "its headers take more than 128 KiB", "Send that much in the body.");
    if (fault == wire::error::need_more) {
      TENON_TRY(more, inbox.fill());
      fault = {};
      if (!more) parser_.put_eof(fault);
    }
    if (!fault || fault == wire::error::need_buffer) return {};
    return fail(Code::validation, concat("it is no valid HTTP: ", fault.message()));
  }

  wire::parser<is_request, wire::buffer_body> parser_;
  std::array<char, 16 << 10> piece_;
};

}  // namespace

std::string Head::value_of(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const auto& [own, value] : fields) {
    if (lower_case(own) == name) values.push_back(value);
  }
  return join(values, ", ");
}

void Head::erase(std::string_view name) {
  std::erase_if(fields, [&](const auto& it) { return lower_case(it.first) == name; });
}

std::string Head::text() const {
  const char* version = is_old ? "HTTP/1.0" : "HTTP/1.1";
  std::string whole = status == 0 ? concat(method, ' ', target, ' ', version, "\r\n")
                                  : concat(version, ' ', status, ' ', reason, "\r\n");
  for (const auto& [name, value] : fields) whole += concat(name, ": ", value, "\r\n");
  if (chunked) whole += "Transfer-Encoding: chunked\r\n";
  if (length && !chunked) whole += concat("Content-Length: ", *length, "\r\n");
  if (!upgrade.empty()) return concat(whole, "Connection: Upgrade\r\nUpgrade: ", upgrade, "\r\n\r\n");
  return concat(whole, "Connection: ", keeps_alive ? "keep-alive" : "close", "\r\n\r\n");
}

MessageReader::MessageReader(Inbox& inbox, Kind kind) : inbox_(inbox) {
  if (kind == Kind::request) {
    parser_ = std::make_unique<BeastParser<true>>(false);
  } else {
    parser_ = std::make_unique<BeastParser<false>>(kind == Kind::response_without_body);
  }
}

MessageReader::~MessageReader() = default;

Result<std::optional<Head>> MessageReader::read_head() {
  return parser_->read_head(inbox_);
}

Result<std::string_view> MessageReader::read_body() {
  return parser_->read_body(inbox_);
}

std::string as_chunk(std::string_view piece) {
  std::array<char, 16> size{};
  char* end = std::to_chars(size.begin(), size.end(), piece.size(), 16).ptr;
  return concat(std::string_view(size.data(), end), "\r\n", piece, "\r\n");
}

}  // namespace tenon::network
