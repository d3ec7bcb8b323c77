#include "tenon/support/sse.hpp"

#include "support/catch.hpp"

namespace {

struct SseListener {
  std::vector<std::string> seen;
  tenon::sse::Parser parser{
      [this](const tenon::sse::Event& event) { seen.push_back(tenon::concat(event.name, '=', event.data)); },
      [this](std::string_view line) { seen.push_back(tenon::concat('?', line)); }, 64};
};

TEST_CASE("server-sent events are the same wherever the stream is split") {
  const std::string_view stream =
      "\xEF\xBB\xBF"
      "data: \xC3\xA9\r\ndata:  two\r\n\r\n: comment\revent: named\rid: 7\rdata\r\r"
      "event: empty\n\nretry: 25\nretry: 1x\n{odd}\ndata:a:b\n\nid: 8\ndata: cut";
  for (std::size_t split = 0; split <= stream.size(); ++split) {
    SseListener listener;
    REQUIRE(listener.parser.feed(stream.substr(0, split)));
    REQUIRE(listener.parser.feed(stream.substr(split)));
    CHECK(listener.seen ==
          std::vector<std::string>{"message=\xC3\xA9\n two", "named=", "?{odd}", "message=a:b"});
    CHECK(listener.parser.last_id() == "7");
    CHECK(listener.parser.retry_ms() == 25U);
    listener.parser.flush();
    CHECK(listener.seen.back() == "message=cut");
  }
}

TEST_CASE("a server-sent event over the limit is refused, and a long stream is not") {
  SseListener listener;
  for (int i = 0; i < 100; ++i) REQUIRE(listener.parser.feed("data: small\n\n"));
  CHECK_FALSE(
      listener.parser.feed(tenon::concat("data: ", std::string(40, 'x'), "\ndata: ", std::string(40, 'x'))));
}

}  // namespace
