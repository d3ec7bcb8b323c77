#include "cli/builtin/contributions.hpp"
#include "tenon/contracts/doctor.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

using doctor::Finding;
using doctor::Health;
using Findings = std::vector<Finding>;

void examine_folders(Findings& findings, const Kernel& kernel) {
  findings.push_back({Health::ok, concat("the project root is ", kernel.places.root.native())});
  for (const auto& wanted : {kernel.places.state, kernel.places.cache}) {
    auto existing = wanted;
    while (::access(existing.c_str(), F_OK) != 0 && existing.has_relative_path())
      existing = existing.parent_path();
    if (::access((existing / "").c_str(), W_OK | X_OK) == 0) continue;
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
  examine_settings(findings, kernel);
  examine_modules(findings, kernel);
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
