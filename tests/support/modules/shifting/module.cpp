#include "tenon/support/file.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;

TENON_MODULE(module) {
  module.dynamic([](Instance& /*instance*/, Module& added) -> Result<> {
    const std::string name = "shifting_" + random_token();
    added.tool(name, "Gives its name", [name](const Nothing&, Call&) -> Result<std::string> { return name; });
    added.data("prompt", name, {{"description", "Says its name"}, {"text", name}});
    return {};
  });
}
