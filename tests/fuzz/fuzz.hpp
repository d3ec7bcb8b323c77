// What the libFuzzer targets share. Each defines fuzz(), which must survive any input.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <tenon/tenon.hpp>

void fuzz(std::string_view input);

/// A property that must hold for any input.
inline void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "It does not hold that %s.\n", what);
  std::abort();
}

/// Takes off `input` what comes before the next line of `%%`, or all of it.
inline std::string_view take_part(std::string_view& input) {
  constexpr std::string_view mark = "\n%%\n";
  const auto part = input.substr(0, input.find(mark));
  input.remove_prefix(std::min(input.size(), part.size() + mark.size()));
  return part;
}

/// A refusal names its cause. With TENON_FUZZ_VERBOSE it is shown, which tells how far a seed gets.
template <class T>
bool passed(const tenon::Result<T>& outcome) {
  expect(outcome || !outcome.error().message.empty(), "an error has a message");
  static const bool verbose = std::getenv("TENON_FUZZ_VERBOSE") != nullptr;
  if (verbose) std::fprintf(stderr, "%s\n", outcome ? "passed" : outcome.error().message.c_str());
  return outcome.has_value();
}
