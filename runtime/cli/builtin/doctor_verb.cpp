#include <sys/statvfs.h>

#include "cli/builtin/builtins.hpp"
#include "cli/builtin/contributions.hpp"
#include "common/file_systems.hpp"
#include "common/helper_check.hpp"

namespace tenon::runtime {
namespace {

using doctor::Finding;
using doctor::Health;
using Findings = std::vector<Finding>;

void examine_folders(Findings& findings, const Kernel& kernel) {
  findings.push_back({Health::ok, concat("the project root is ", kernel.places.root.native())});
  for (const auto& wanted : {kernel.places.state, kernel.places.cache}) {
    if (::access((existing_part(wanted) / "").c_str(), W_OK | X_OK) == 0) continue;
    findings.push_back({Health::warning, system_error("write to", wanted.native()).message,
                        "Make it writable, or set TENON_HOME to a folder that is."});
  }
  for (const FolderIndex& index : kernel.catalog.folders()) {
    const bool may_be_absent = index.fault() == ENOENT && (is_within(index.folder(), kernel.places.data) ||
                                                           is_within(index.folder(), kernel.places.state));
    if (index.fault() == 0 || may_be_absent) continue;
    findings.push_back({Health::warning,
                        system_error("read the module folder", index.folder(), index.fault()).message,
                        "Check TENON_MODULE_PATH and the installation."});
  }
}

/// It writes, since a quota does not show in the room that is free.
void examine_state_disk(Findings& findings, const std::filesystem::path& state) {
  constexpr std::uint64_t little_mebibytes = 64;
  const char* fix = "Make room there, or set TENON_HOME to a folder on another disk.";
  const auto folder = existing_part(state);
  struct statvfs disk{};
  if (::statvfs(folder.c_str(), &disk) != 0) return;
  std::string name = folder / ".tenon-doctor-XXXXXX";
  const Descriptor file(::mkostemp(name.data(), O_CLOEXEC));
  const bool wrote = file && ::unlink(name.c_str()) == 0 &&
                     write_all(file.get(), std::string(std::size_t{64} << 10U, 'x'), name) &&
                     ::fdatasync(file.get()) == 0;
  const std::uint64_t free = disk.f_bavail * disk.f_frsize >> 20U;
  if (!wrote && (errno == ENOSPC || errno == EDQUOT)) {
    findings.push_back(
        {Health::failed, concat("the disk of ", state.native(), " is full, so nothing can be stored"), fix});
  } else if (disk.f_blocks != 0) {
    const bool is_little = free < little_mebibytes;
    findings.push_back(
        {is_little ? Health::warning : Health::ok,
         concat("the disk of ", state.native(), " has ", is_little ? "only " : "", free, " MiB free"),
         is_little ? fix : ""});
  }
}

void examine_programs(Findings& findings, const Kernel& kernel, const WorkerTrial& try_a_worker) {
  findings.push_back(
      doctor::try_helper({.what = "tenon-describe",
                          .launch = {{kernel.places.prefix / TENON_LIBEXEC_FOLDER / "tenon-describe"}},
                          .answer = "Usage"}));
  const auto tried = try_a_worker();
  findings.push_back(tried ? Finding{Health::ok, *tried}
                           : Finding{Health::failed, concat("a trial module failed: ", tried.error().message),
                                     tried.error().hint});
}

void examine_settings(Findings& findings, const Kernel& kernel) {
  for (const Layer& layer : kernel.settings.layers()) {
    findings.push_back({Health::ok, concat("read the ", name_of(layer.scope), " settings ",
                                           layer.file.native(), layer.trusted() ? "" : " (not trusted)")});
    for (const std::string& part : layer.is_broken ? std::vector<std::string>() : layer.left_out)
      findings.push_back({Health::ok, concat("left out of ", layer.file.native(), ": ", part)});
  }
  for (const auto& warnings : {kernel.settings.warnings(), kernel.catalog.warnings()}) {
    for (const auto& warning : warnings) findings.push_back({Health::warning, warning});
  }
}

void examine_modules(Findings& findings, Kernel& kernel) {
  kernel.booter.boot(kernel.catalog.boot_order());
  std::size_t booted = 0;
  for (const Module* module : kernel.catalog.boot_order()) {
    if (module->is_host() || module->state() == State::disabled) continue;
    if (module->usable()) {
      ++booted;
    } else {
      findings.push_back({Health::failed, module->unavailable().message, module->problem().hint});
    }
  }
  findings.push_back({Health::ok, concat(booted, booted == 1 ? " module boots" : " modules boot")});
  if (is_true(member(kernel.settings.own().values, "modules"), "unconfinedWorkers")) {
    findings.push_back({Health::warning, "workers are not confined: their paths and network are not enforced",
                        "Take modules.unconfinedWorkers out of the settings."});
  }
  for (const Installed* hidden : kernel.catalog.hidden()) {
    findings.push_back({Health::warning,
                        concat("module '", hidden->manifest.name, "' in ", hidden->folder().native(),
                               " is hidden by another of that name"),
                        concat("`tenon module info ", hidden->manifest.name, "` shows the one in use.")});
  }
}

Result<Findings> examine_all(const Nothing& /*input*/, Call& call) {
  Kernel& kernel = kernel_of(call);
  Findings findings;
  examine_folders(findings, kernel);
  examine_state_disk(findings, kernel.places.state);
  examine_settings(findings, kernel);
  examine_modules(findings, kernel);
  examine_programs(findings, kernel, call.state<WorkerTrial>());
  if (const auto locked = call.state<LockedBundles*>()->check(); !locked)
    findings.push_back({Health::failed, locked.error().message, locked.error().hint});
  for (const Entry* check : kernel.registry.usable("doctorCheck", Caller{.audience = Audience::staff})) {
    const std::string module(check->module->name);
    const auto found =
        call.call<Findings>("doctorCheck", check->name, Nothing{}, {.module = module, .timeout_ms = 30'000});
    for (auto finding :
         found ? *found : Findings{{Health::failed, found.error().message, found.error().hint}}) {
      finding.message = concat(module, ": ", finding.message);
      findings.push_back(std::move(finding));
    }
  }
  if (std::ranges::find(findings, Health::failed, &Finding::status) != findings.end()) call.set_status(1);
  return findings;
}

std::string findings_text(const Findings& findings) {
  std::string text;
  for (const auto& [status, message, hint] : findings) {
    text += concat(name_of(status), std::string(9 - name_of(status).size(), ' '), message, '\n');
    if (!hint.empty()) text += concat("         hint: ", hint, '\n');
  }
  return printable(text);
}

}  // namespace

void add_doctor_verb(tenon::Module& module) {
  module.verb("doctor", "Check the installation, the settings and every module", examine_all)
      .set("priority", 90)
      .read_only()
      .set(shows_warnings_mark, true)
      .render(findings_text);
}

}  // namespace tenon::runtime
