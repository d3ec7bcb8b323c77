#include "search/ripgrep.hpp"
#include "tenon/contracts/doctor.hpp"
#include "tools/tools.hpp"

namespace tenon::files {
namespace {

Result<std::vector<doctor::Finding>> check_ripgrep(const Nothing& /*input*/, Call& call) {
  const auto program = find_ripgrep(call);
  if (program)
    return std::vector<doctor::Finding>{{doctor::Health::ok, concat("grep and glob use ", *program)}};
  return std::vector<doctor::Finding>{{doctor::Health::warning,
                                       concat("grep and glob do not work: ", program.error().message),
                                       program.error().hint}};
}

}  // namespace

void add_ripgrep_check(Module& module) {
  module.contribute("doctorCheck", "ripgrep", check_ripgrep);
}

}  // namespace tenon::files
