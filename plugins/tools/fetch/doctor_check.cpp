#include "common/helper_check.hpp"
#include "contributions.hpp"

namespace tenon::fetching {
namespace {

Result<std::vector<doctor::Finding>> check_helper(const Nothing& /*input*/, Call& call) {
  return std::vector{
      doctor::try_helper({.what = "the reader of HTML",
                          .launch = {{call.instance().folder() / "markdown", "https://example.org/"}},
                          .input = "<h1>Tried</h1>",
                          .answer = "# Tried"})};
}

}  // namespace

void add_doctor_check(Module& module) {
  module.contribute("doctorCheck", "markdown", check_helper);
}

}  // namespace tenon::fetching
