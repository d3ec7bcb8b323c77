#include "common/helper_check.hpp"
#include "tool.hpp"

namespace tenon::json_query {
namespace {

Result<std::vector<doctor::Finding>> check_helper(const Nothing& /*input*/, Call& call) {
  using namespace std::string_view_literals;
  return std::vector{doctor::try_helper({.what = "jq",
                                         .launch = {{call.instance().folder() / "query", "-"}},
                                         .input = ". * 7\0"
                                                  "111111\0"sv,
                                         .answer = "777777"})};
}

}  // namespace

void add_doctor_check(Module& module) {
  module.contribute("doctorCheck", "jq", check_helper);
}

}  // namespace tenon::json_query
