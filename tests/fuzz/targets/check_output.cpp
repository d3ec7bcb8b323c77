// What a check printed. Its first line stands for the command too.
#include "fuzz.hpp"
#include "output/reading.hpp"

void fuzz(std::string_view input) {
  using namespace tenon::checks;
  const auto command = input.substr(0, input.find('\n'));
  std::ignore = read_output(command, without_terminal_codes(input),
                            {"/shop", [](const std::string& path) { return path.size() % 2 == 0; }});
}
