// A path, and then the text of a .gitignore.
#include "common/ignore_file.hpp"
#include "fuzz.hpp"

void fuzz(std::string_view input) {
  using tenon::IgnoreFile;
  const auto path = take_part(input);
  const auto verdict = IgnoreFile(input).ignores(path, true);
  expect(verdict || !IgnoreFile(input).ignores(path, false), "what matches a file matches a folder too");
  expect(IgnoreFile(tenon::concat("# remark\n\n", input)).ignores(path, true) == verdict,
         "a remark changes nothing");
  expect(IgnoreFile(tenon::concat(input, "\n!*")).ignores(path, true) == false, "the last pattern decides");
}
