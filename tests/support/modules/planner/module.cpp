#include <tenon/contracts/programs.hpp>
#include <tenon/tenon.hpp>

using namespace tenon;

TENON_MODULE(module) {
  const auto step = [](const char* name, const char* expression) {
    return programs::Step{name, {{.tool = "calculator", .input = Json{{"expression", expression}}}}};
  };
  programs::declare(
      module, {.name = "p", .steps = {step("sum", "{{input.n}} + 1"), step("square", "{{value.value}}^2")}});
}
