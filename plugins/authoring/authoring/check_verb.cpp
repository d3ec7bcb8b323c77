// `tenon module check`.
#include "building/build.hpp"
#include "checking/examination.hpp"
#include "common/script_sources.hpp"
#include "verbs.hpp"

namespace tenon::authoring {
namespace {

struct CheckInput {
  std::optional<std::string> dir;
  std::optional<std::string> settings;
  static constexpr auto fields = tenon::fields(
      field("dir", &CheckInput::dir, "A built module, or its source folder; by default this one")
          .positional()
          .path(),
      field("settings", &CheckInput::settings, "A settings file for it to boot with; by default it has none")
          .path());
};

/// One file is built in `scratch`, since it may lie among others that are no business of this.
Result<fs::path> built_form_of(Call& call, const fs::path& folder, const fs::path& scratch) {
  // A module that is only data is whole as it is.
  if (build_system_of(folder) == BuildSystem::none) {
    const auto manifest = read_manifest(folder);
    if (manifest && !manifest->contains("library") && !manifest->contains("code"))
      TENON_CHECK(refuse_loose_code(folder));
    return folder;
  }
  TENON_TRY(source, Source::open(folder));
  if (source.is_one_file() || folder.parent_path().native().ends_with(project_modules_folder))
    source.dist = scratch / source.name;
  if (!is_up_to_date(source)) TENON_CHECK(build(call, source));
  return source.dist;
}

Result<Report> check_module(const CheckInput& input, Call& call) {
  TENON_TRY(folder, named_source(call, input.dir));
  std::string settings = "{}";
  if (input.settings) {
    TENON_TRY(text, read_text(call.instance().start_folder() / *input.settings));
    TENON_CHECK(parse_json(text, *input.settings, {.comments = true}));
    settings = std::move(text);
  }
  TENON_TRY(scratch, TemporaryFolder::make_in(call.instance().cache_folder()));
  TENON_TRY(built, built_form_of(call, folder, scratch.path()));
  TENON_TRY(report, examine(call, built, settings));
  if (report.status == Standing::failed) call.set_status(1);
  return std::move(report);
}

}  // namespace

void add_check_verb(Module& module) {
  module
      .verb("module check", "Try a module, confined, for what a host or a model would trip over",
            check_module)
      .idempotent()
      .render(report_text);
}

}  // namespace tenon::authoring
