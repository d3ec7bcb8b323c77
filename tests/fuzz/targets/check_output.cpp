// What a check printed. Its first line stands for the command too.
#include "fuzz.hpp"
#include "output/absences.hpp"
#include "output/reading.hpp"

void fuzz(std::string_view input) {
  using namespace tenon::checks;
  const Project project{.root = "/project",
                        .has_file = [](const std::string& path) { return path.size() % 2 == 0; },
                        .list_files =
                            [] {
                              return std::vector<std::string>{"core/src/test/java/shop/CartTest.java",
                                                              "one/a.c", "two/a.c"};
                            },
                        .packages = {{"@x/first", "packages/a"}, {"@x/second", "packages/b"}}};
  const auto plain = without_terminal_codes(input);
  const Reading reading = read_output(input.substr(0, input.find('\n')), plain, project);
  std::ignore = missing_library(plain, reading.problems);
  for (const int status : {0, 1, 127}) std::ignore = missing_program(plain, status);
}
