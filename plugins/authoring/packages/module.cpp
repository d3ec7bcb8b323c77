// Runs a package manager in the sandbox, and lets it reach the registries through the broker.
#include "common/package_runs.hpp"
#include "tenon/contracts/apart.hpp"
#include "tenon/tenon.hpp"

namespace tenon::scripts {
namespace {

Result<> run_package_manager(PackageRun run, Call& call) {
  const sandbox::Apart program{.name = "packages",
                               .arguments = std::move(run.arguments),
                               .folder = run.folder,
                               .environment = {{"TMPDIR", run.folder + "/scratch"}},
                               .readable = std::move(run.readable),
                               .writable = {run.folder}};
  return install_apart(call, program);
}

}  // namespace
}  // namespace tenon::scripts

TENON_MODULE(module) {
  module.service(tenon::scripts::package_run, tenon::scripts::run_package_manager);
}
