// A secret's value, a header, and what a server sends back.
#include "common/stand_ins.hpp"

#include "fuzz.hpp"

void fuzz(std::string_view input) {
  const std::string value(take_part(input));
  if (value.empty() || tenon::contains(value, "*")) return;
  tenon::secrets::Exchanger exchanger({{"KEY", value}});
  std::string header(take_part(input));
  exchanger.reveal(header);
  for (const std::size_t piece : {1, 3, 4096}) {
    std::string pending;
    std::string passed_on;
    for (std::size_t at = 0; at < input.size(); at += piece)
      passed_on += exchanger.release(pending += input.substr(at, piece));
    passed_on += pending;
    expect(passed_on.size() == input.size(), "masking keeps the length");
    expect(!tenon::contains(passed_on, value), "the value never comes back, wherever the stream is cut");
  }
}
