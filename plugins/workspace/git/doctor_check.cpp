#include "actions.hpp"
#include "common/helper_check.hpp"
#include "site.hpp"

namespace tenon::git {
namespace {

Result<std::vector<doctor::Finding>> check_helper(const Nothing& /*input*/, Call& call) {
  const auto program = find_git(call.instance().root());
  if (!program) {
    return std::vector{doctor::Finding{doctor::Health::warning,
                                       concat("the git tools do not work: ", program.error().message),
                                       program.error().hint}};
  }
  return std::vector{doctor::try_helper({.what = *program,
                                         .launch = {{*program, "--version"}},
                                         .answer = "git version",
                                         .hint = "Install git again."})};
}

}  // namespace

void add_doctor_check(Module& module) {
  module.contribute("doctorCheck", "git", check_helper);
}

}  // namespace tenon::git
