#include "checking/examination.hpp"

#include "checking/inspection.hpp"
#include "checking/samples.hpp"
#include "checking/testimony.hpp"
#include "common/vetting.hpp"
#include "common/worker_rules.hpp"
#include "probe/notes.hpp"
#include "probe/trial.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::authoring {
namespace {

std::string sample_path(std::string_view glob, std::string_view name) {
  return replace_all(replace_all(glob, "**", "*"), "*", name);
}

/// The host keeps hooks, hints and fragments to itself, so those are reached through what makes it call them.
probe::Trial trial_of(const Json& descriptor, const std::string& module) {
  probe::Trial trial{label_of(descriptor),
                     std::string(text_of(descriptor, "kind")),
                     std::string(text_of(descriptor, "name")),
                     module,
                     text_of(descriptor, "audience") == "agent",
                     samples_of(member(descriptor, "inputSchema"), Chamber::sample_file)};
  const auto call_instead = [&](const char* kind, std::string_view name) {
    trial.kind = kind;
    trial.name = name;
    trial.module.reset();
  };
  if (trial.kind == "hook") {
    call_instead("tool", probe::driver_tool);
  } else if (trial.kind == "agentsMd") {
    call_instead("service", host::agents_md.name);
    trial.inputs = {Json::object()};
  } else if (trial.kind == "roHint") {
    call_instead("service", host::ro_hint.name);
    trial.inputs.clear();
    for (const char* part : {"sample", "Zoë \"%s\""})
      trial.inputs.push_back({{"path", sample_path(text_of(descriptor, "path"), part)}});
  }
  return trial;
}

class Examination {
 public:
  Examination(Call& call, Chamber& chamber, const Json& manifest, Report& report)
      : call_(call), chamber_(chamber), manifest_(manifest), report_(report) {
    descriptors_ = items_of(member(member(manifest, "code"), "contributions"));
    add_commands(descriptors_, manifest);
  }

  Result<> run() {
    TENON_CHECK(ask_host_about_manifest());
    if (!report_.failed(Topic::manifest)) TENON_CHECK(check_data());
    const bool runs =
        !report_.failed(Topic::manifest) && (runs_programs(manifest_) ? find_programs() : inspect_library());
    if (runs) {
      TENON_CHECK(chamber_.add_probe(manifest_, kinds()));
      TENON_CHECK(boot());
    }
    if (booted_) TENON_CHECK(add_dynamic());
    report_.ran(Topic::names);
    report_.ran(Topic::schemas);
    for (const Json& descriptor : descriptors_) {
      check_names(descriptor, report_);
      const bool callable = check_schemas(call_, descriptor, report_);
      if (booted_ && callable && is_true(descriptor, "handler")) TENON_CHECK(try_handler(descriptor));
    }
    return {};
  }

 private:
  Result<Testimony> run_host(Chamber::Run run) {
    if (report_.failed(Topic::shutdown)) run.environment.push_back(concat(probe::no_destroy_variable, "=1"));
    TENON_TRY(outcome, chamber_.run(run));
    return hear(chamber_, outcome, report_);
  }

  /// Why the host's list of modules has ruled this one out, if it has.
  std::optional<Error> objection(const Json& list) const {
    if (list.contains("error")) return error_from_json(list["error"]);
    for (const Json& row : list) {
      if ((text_of(row, "name") != report_.name && text_of(row, "name") != Chamber::subject) ||
          !row.contains("reason"))
        continue;
      return Error{Code::validation, chamber_.outside_view(text_of(row, "reason")),
                   std::string(text_of(row, "hint"))};
    }
    return std::nullopt;
  }

  /// Its form, its requirements, and names that a shipped module has. This loads no library.
  Result<> ask_host_about_manifest() {
    report_.ran(Topic::manifest);
    TENON_TRY(heard, run_host({{"module", "list"}, "", {concat("TENON_MODULES_ENABLED=", report_.name)}}));
    if (const auto error = objection(heard.answer))
      report_.fault(Topic::manifest, error->message, error->hint);
    if (!report_.failed(Topic::manifest)) TENON_CHECK(ask_host_about_worker());
    const fs::path library = text_of(manifest_, "library");
    if (library.is_absolute() || has(library, "..")) {
      report_.fault(Topic::manifest, concat("its library ", library.native(), " lies outside its folder"),
                    "Keep it beside module.json, so that the folder can be moved and packed.");
    }
    return {};
  }

  /// It may be meant for the host's own process, so this only warns.
  Result<> ask_host_about_worker() {
    TENON_TRY(heard, run_host({{"module", "list"},
                               "",
                               {concat("TENON_MODULES_ENABLED=", report_.name),
                                concat("TENON_MODULES_WORKERS=", report_.name)}}));
    const Json missing = missing_permissions(manifest_);
    if (const auto error = objection(heard.answer)) {
      report_.warn(Topic::manifest, concat("once installed, it would not boot: ", error->message),
                   error->hint);
    } else if (!missing.empty()) {
      report_.warn(Topic::manifest,
                   concat("once installed, its calls would fail: ", lack_of(missing).message),
                   lack_of(missing).hint);
    }
    return {};
  }

  /// What other modules make of its contributions, such as its migrations.
  Result<> check_data() {
    report_.ran(Topic::data);
    if (const auto vetted = builds::vet(call_, manifest_, {}, {report_.name, {}, !is_shipped(), true});
        !vetted)
      report_.fault(Topic::data, vetted.error().message, vetted.error().hint);
    const auto all = descriptors_in(manifest_);
    for (const Json& hint : all) {
      if (text_of(hint, "kind") != "roHint" || is_true(hint, "handler")) continue;
      const std::string path = sample_path(text_of(hint, "path"), "sample");
      TENON_TRY(heard, run_host({{"policy", "explain", "--write", path},
                                 "",
                                 {concat("TENON_MODULES_ENABLED=", report_.name)}}));
      if (text_of(heard.answer, "decision") == "deny" || heard.answer.contains("error")) continue;
      report_.warn(
          Topic::data,
          concat("its hint for ", text_of(hint, "path"), " protects nothing, since no rule closes that path"),
          concat(
              R"(A hint only explains a refusal. To refuse, add {"kind": "pathRule", "name": "NAME", "path": )",
              dump(hint["path"]), R"(} to "contributions", and "pathRule" to "permissions": {"kinds"}.)"));
    }
    return {};
  }

  bool is_shipped() const {
    return lies_in(report_.folder, (call_.instance().host_folder("prefix") / TENON_MODULES_FOLDER).native());
  }

  bool find_programs() {
    const auto shown = chamber_.show_programs(manifest_);
    if (!shown) report_.fault(Topic::boot, shown.error().message, shown.error().hint);
    return shown.has_value();
  }

  /// Whether there is one that a host could load.
  bool inspect_library() {
    if (!manifest_.contains("library")) return false;
    return check_exports(fs::path(report_.folder) / text_of(manifest_, "library"), report_);
  }

  std::vector<std::string> kinds() const {
    auto all =
        decode<std::vector<std::string>>(member(manifest_, "dynamic")).value_or(std::vector<std::string>());
    for (const Json& descriptor : descriptors_) all.emplace_back(text_of(descriptor, "kind"));
    return all;
  }

  Result<> boot() {
    TENON_TRY(heard, run_host({{"module", "boot"}, "", {concat(probe::reboot_variable, "=1")}}));
    const auto error = objection(heard.answer);
    if (error && !heard.found_fault) {
      report_.fault(heard.topic, concat(heard.doing, ": ", error->message),
                    heard.topic == Topic::boot
                        ? concat(error->hint, " If it needs settings, name a file with --settings.")
                        : error->hint);
    }
    if (runs_programs(manifest_)) report_.ran(Topic::boot);
    booted_ = !error && (runs_programs(manifest_) || heard.ended || heard.topic == Topic::shutdown);
    return {};
  }

  Result<> add_dynamic() {
    for (const Json& kind : member(manifest_, "dynamic")) {
      TENON_TRY(heard, run_host({{"check-driver", "list", "--input", dump({{"kind", kind}})}}));
      for (const Json& descriptor : heard.answer) {
        const auto is_same = [&](const Json& known) { return label_of(known) == label_of(descriptor); };
        if (text_of(descriptor, "module") == report_.name && std::ranges::none_of(descriptors_, is_same))
          descriptors_.push_back(descriptor);
      }
    }
    return {};
  }

  Result<> try_handler(const Json& descriptor) {
    probe::Trial trial = trial_of(descriptor, report_.name);
    trial.witnessed = !runs_programs(manifest_);
    TENON_TRY(heard, run_host({{"check-driver", "run", "--input", "-"}, dump(encode(trial))}));
    if (heard.found_fault) return {};
    if (heard.answer.contains("error")) {
      report_.fault(heard.topic, concat(heard.doing, ": ", text_of(heard.answer["error"], "message")),
                    std::string(text_of(heard.answer["error"], "hint")));
    } else if (!heard.ended) {
      report_.fault(Topic::shutdown, concat(heard.doing, ": a handler was still running"),
                    "Return from a handler soon after its call is finished or cancelled.");
    } else if (heard.calls == 0 && text_of(descriptor, "kind") != "hook") {
      report_.warn(Topic::arguments, concat("no input came as far as ", trial.label, ", so it is unchecked"),
                   "Add \"examples\" to its input schema.");
    }
    return {};
  }

  Call& call_;
  Chamber& chamber_;
  const Json& manifest_;
  Report& report_;
  std::vector<Json> descriptors_;
  bool booted_ = false;
};

}  // namespace

Result<Report> examine(Call& call, const fs::path& folder, std::string_view settings) {
  const auto manifest = read_manifest(folder);
  if (!manifest && manifest.error().code != Code::validation) return fail(manifest.error());
  Report report;
  report.folder = folder;
  report.name =
      manifest ? text_of(*manifest, "name", folder.filename().native()) : folder.filename().native();
  if (!manifest) {
    report.fault(Topic::manifest, manifest.error().message, manifest.error().hint);
    return report;
  }
  TENON_TRY(chamber, Chamber::prepare(call, folder, *manifest, settings));
  TENON_CHECK(Examination(call, chamber, *manifest, report).run());
  return report;
}

}  // namespace tenon::authoring
