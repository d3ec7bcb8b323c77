// A stream of server-sent events.
#include <tenon/support/sse.hpp>

#include "fuzz.hpp"

namespace {

std::string heard_in(std::string_view stream, std::size_t piece) {
  std::string heard;
  tenon::sse::Parser parser(
      [&](const tenon::sse::Event& event) { heard += tenon::concat(event.name, '\0', event.data, '\0'); },
      [&](std::string_view line) { heard += tenon::concat('?', line, '\0'); }, 1000);
  for (std::size_t at = 0; at < stream.size(); at += piece) {
    if (!passed(parser.feed(stream.substr(at, piece)))) return heard + "too large";
  }
  parser.flush();
  return tenon::concat(heard, parser.last_id(), '\0', parser.retry_ms().value_or(0));
}

}  // namespace

void fuzz(std::string_view input) {
  const std::string whole = heard_in(input, input.size());
  for (const std::size_t piece : {1, 2, 7})
    expect(heard_in(input, piece) == whole, "it does not matter where the stream is cut");
}
