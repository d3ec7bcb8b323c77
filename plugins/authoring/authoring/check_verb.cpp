// `tenon module check`.
#include "building/build.hpp"
#include "checking/examination.hpp"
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

Result<fs::path> built_form_of(Call& call, const fs::path& folder) {
  // A module that is only data is whole as it is.
  if (build_system_of(folder) == BuildSystem::none) {
    const auto manifest = read_manifest(folder);
    if (manifest && !manifest->contains("library")) TENON_CHECK(refuse_loose_code(folder));
    return folder;
  }
  TENON_TRY(source, Source::open(folder));
  if (!is_up_to_date(source)) TENON_CHECK(build(call, source));
  return source.dist();
}

Result<Report> check_module(const CheckInput& input, Call& call) {
  TENON_TRY(folder, named_folder(call, input.dir));
  std::string settings = "{}";
  if (input.settings) {
    TENON_TRY(text, read_text(call.instance().start_folder() / *input.settings));
    TENON_CHECK(parse_json(text, *input.settings, {.comments = true}));
    settings = std::move(text);
  }
  TENON_TRY(built, built_form_of(call, folder));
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
