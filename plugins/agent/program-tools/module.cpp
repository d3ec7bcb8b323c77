// Each program that is offered is a tool, which runs it.
#include "tenon/contracts/programs.hpp"
#include "tenon/tenon.hpp"

namespace tenon::programs {
namespace {

Result<> add_offered(Instance& instance, Module& module) {
  TENON_TRY(declared, instance.use(host::contributions, {std::string(program_kind)}));
  for (const Json& program : declared) {
    if (!is_true(program, "offer")) continue;
    const std::string name(text_of(program, "name"));
    auto tool = module.tool("program_" + name, text_of(program, "description", "Run this program"),
                            [name](const Json& input, Call& call) {
                              auto outcome = call.use(run, {name, input});
                              if (outcome && outcome->status != Status::completed) call.set_status(1);
                              return outcome;
                            });
    tool.untrusted();
    if (text_of(member(program, "inputSchema"), "type") == "object")
      tool.input_schema(program["inputSchema"]);
  }
  return {};
}

}  // namespace
}  // namespace tenon::programs

TENON_MODULE(module) {
  module.dynamic(tenon::programs::add_offered);
}
