// What a sandbox or a server sends to the broker: SOCKS, or HTTP in either direction.
#include "fuzz.hpp"
#include "protocol/http.hpp"
#include "protocol/socks.hpp"
#include "rules.hpp"

namespace {

using namespace tenon::network;

class Recording final : public Inbox {
 public:
  Recording(std::string_view bytes, std::size_t piece) : rest_(bytes), piece_(piece) {}

 private:
  tenon::Result<std::size_t> receive(std::span<char> buffer) override {
    const auto count = rest_.copy(buffer.data(), std::min(piece_, buffer.size()));
    rest_.remove_prefix(count);
    return count;
  }

  std::string_view rest_;
  std::size_t piece_;
};

/// As the broker would pass it on, with its body in one piece. Empty where it is refused.
std::string passed_on(std::string_view bytes, std::size_t piece, MessageReader::Kind kind) {
  Recording inbox(bytes, piece);
  MessageReader reader(inbox, kind);
  const auto head = reader.read_head();
  if (!passed(head) || !*head) return {};
  std::string body;
  while (true) {
    const auto more = reader.read_body();
    if (!passed(more)) return {};
    if (more->empty()) break;
    body += *more;
  }
  if (!(*head)->chunked) return (*head)->text() + body;
  return (*head)->text() + (body.empty() ? "" : as_chunk(body)) + as_chunk("");
}

}  // namespace

void fuzz(std::string_view input) {
  Recording inbox(input, 3);
  if (const auto to = socks::read_greeting(inbox).and_then([&] { return socks::read_request(inbox); });
      passed(to)) {
    const bool is_public = tenon::range_of_host(to->host).empty();
    expect((rule_on(*to, {}, {}).decision == tenon::Decision::ask) == is_public,
           "only a public host is asked about");
  }
  for (const auto kind : {MessageReader::Kind::request, MessageReader::Kind::response}) {
    const std::string whole = passed_on(input, input.size(), kind);
    if (whole.empty()) continue;
    const std::string again = passed_on(whole, 5, kind);
    const auto body_of = [](const std::string& message) { return message.substr(message.find("\r\n\r\n")); };
    expect(!again.empty() && body_of(again) == body_of(whole),
           "the next hop finds the same end of the message");
  }
}
