#include "common/helper_check.hpp"
#include "contributions.hpp"

namespace tenon::mcp {
namespace {

Result<std::vector<doctor::Finding>> check_helper(const Nothing& /*input*/, Call& call) {
  TENON_TRY(life, make_pipe());
  return std::vector{doctor::try_helper(
      {.what = "the keeper of local servers",
       .launch = {.arguments = {call.instance().folder() / "keeper", "/bin/sh", "-c", "echo $((111111 * 7))"},
                  .descriptors = {-1, -1, -1, life.reader.get()}},
       .answer = "777777"})};
}

}  // namespace

void add_doctor_check(Module& module) {
  module.contribute("doctorCheck", "keeper", check_helper);
}

}  // namespace tenon::mcp
