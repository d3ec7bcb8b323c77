// What a script sends on its link.
#include "common/script_link.hpp"

#include "fuzz.hpp"

namespace {

std::string heard_in(std::string_view stream, std::size_t piece) {
  std::string heard;
  tenon::scripts::FrameReader frames;
  for (std::size_t at = 0; at < stream.size(); at += piece) {
    frames.feed(stream.substr(at, piece));
    for (auto next = frames.next(); !next || *next; next = frames.next()) {
      if (!passed(next)) return heard + "broken";
      heard += tenon::concat((*next)->op(), '\0', (*next)->json, '\0', (*next)->bytes, '\0');
    }
  }
  return heard;
}

}  // namespace

void fuzz(std::string_view input) {
  const std::string whole = heard_in(input, input.size());
  for (const std::size_t piece : {1, 7})
    expect(heard_in(input, piece) == whole, "it does not matter where the stream is cut");
}
