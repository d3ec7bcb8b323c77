#include "common/helper_check.hpp"
#include "search/ripgrep.hpp"
#include "tools/tools.hpp"

namespace tenon::files {
namespace {

Result<std::vector<doctor::Finding>> check_ripgrep(const Nothing& /*input*/, Call& call) {
  const auto program = find_ripgrep(call);
  if (program) {
    auto tried = doctor::try_helper({.what = *program,
                                     .launch = {{*program, "--version"}},
                                     .answer = "ripgrep ",
                                     .hint = "Install ripgrep again."});
    if (tried.status == doctor::Health::ok) tried.message = concat("grep and glob use ", *program);
    return std::vector{std::move(tried)};
  }
  return std::vector<doctor::Finding>{{doctor::Health::warning,
                                       concat("grep and glob do not work: ", program.error().message),
                                       program.error().hint}};
}

}  // namespace

void add_ripgrep_check(Module& module) {
  module.contribute("doctorCheck", "ripgrep", check_ripgrep);
}

}  // namespace tenon::files
