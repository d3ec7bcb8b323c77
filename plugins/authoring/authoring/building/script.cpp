// Builds a module whose code is a script or commands: a copy of its files, with a lock and a description.
#include "building/build.hpp"
#include "building/step.hpp"
#include "common/descriptors.hpp"
#include "common/ignore_file.hpp"
#include "common/script_sources.hpp"
#include "common/secret_files.hpp"
#include "tenon/contracts/builds.hpp"

namespace tenon::authoring {
namespace {

/// By the .gitignore of the module's own folder, as `npm pack` has it. A lock is needed all the same.
bool is_ignored(const IgnoreFile& rules, const fs::path& name) {
  if (has(std::array{"module.json", "package-lock.json", "requirements.lock"}, name.native())) return false;
  fs::path part;
  return std::ranges::any_of(name, [&](const fs::path& step) {
    part /= step;
    return rules.ignores(part.native(), part != name) == true;
  });
}

/// Nothing that a bundle must not publish is copied, and nor are the tests.
Result<> copy_sources(const Source& source, const fs::path& copy) {
  const IgnoreFile rules(read_text(source.path / ".gitignore").value_or(""));
  for (const auto& [file, time] : change_times(source.path)) {
    const fs::path name =
        source.is_one_file() ? source.path.filename() : fs::path(file).lexically_relative(source.path);
    if (*name.begin() == "tests" || name.extension() == ".tenon" || secret_form_of(name.native()) ||
        name.filename() == "credentials.json" || is_ignored(rules, name))
      continue;
    std::error_code fault;
    const fs::path real = fs::canonical(file, fault);
    if (fault ||
        (!source.is_one_file() && !lies_in(real.native(), fs::canonical(source.path, fault).native())) ||
        !fs::is_regular_file(real)) {
      return fail(Code::validation, concat(file, " is a link that leads to no file in the module's folder"),
                  "Put a copy of the file in its place.");
    }
    TENON_CHECK(copy_by_rename(real, copy / name));
  }
  return {};
}

Result<> describe_script(Call& call, const Source& source, const fs::path& copy, Json& manifest) {
  Request request{.kind = "service",
                  .name = std::string(builds::complete.name),
                  .input = encode(builds::Completing{copy, manifest, source.dist})};
  request.on_event = [&](const Json& event, std::string_view bytes) {
    call.emit(event, replace_all(bytes, copy.native(), source.folder().native()));
  };
  auto reply = call.call(std::move(request));
  if (!reply)
    reply.error().message = replace_all(reply.error().message, copy.native(), source.folder().native());
  TENON_CHECK(reply);
  manifest["code"] = std::move(reply->json);
  return {};
}

}  // namespace

Result<fs::path> build_script(Call& call, const Source& source, const fs::path& scratch) {
  fs::path copy = scratch / source.name;
  TENON_CHECK(copy_sources(source, copy));
  TENON_TRY(text, manifest_text(source.path));
  TENON_TRY(manifest, parse_json(text, source.path.native(), {.comments = true}));
  const fs::path file = copy / "module.json";
  TENON_CHECK(replace_file(file, text, {.durable = false}));
  if (manifest.contains("script")) {
    TENON_CHECK(describe_script(call, source, copy, manifest));
    TENON_CHECK(replace_file(file, dump(manifest, 2), {.durable = false}));
  }
  TENON_CHECK(
      run_step(call, {.what = "describing the module",
                      .arguments = {call.instance().host_folder("prefix") / "libexec/tenon/tenon-describe",
                                    "module.json", "module.json"},
                      .folder = copy}));
  return copy;
}

Result<> test_script(Call& call, const Source& source, const fs::path& built) {
  TENON_TRY(manifest, read_manifest(built));
  TENON_TRY(launch, call.use(builds::prepare, {built, manifest}));
  const fs::path prefix = call.instance().host_folder("prefix");
  const fs::path sdk = prefix / TENON_DATA_FOLDER / "sdk";
  const fs::path tests = source.folder() / "tests";
  const std::string ending = fs::path(text_of(manifest, "script")).extension();
  Step step = test_step(call, source, built);
  if (ending == ".py") {
    step.arguments = {launch.command.front(), "-B", "-m", "unittest", "discover", "-s", tests};
    step.environment.push_back(
        concat("PYTHONPATH=", (sdk / "python").native(), ':', launch.command.back(), ':', built.native()));
  } else if (has(script_endings, ending)) {
    step.arguments = {launch.command.front(), "--test"};
    for (const auto& file : files_below(tests).value_or(std::vector<fs::path>())) {
      if (file.stem().extension() == ".test") step.arguments.push_back(tests / file);
    }
  } else {
    step.arguments = {tests / "run"};
    step.environment.push_back(concat("TENON_MODULE_PATH=", built.parent_path().native()));
    step.environment.push_back(concat("PATH=", (prefix / "bin").native(), ':', environment_variable("PATH")));
  }
  if (files_below(tests).value_or(std::vector<fs::path>()).empty())
    return fail(Code::not_found, concat("there are no tests in ", tests.native()),
                "`tenon module new` shows one.");
  return run_step(call, step);
}

}  // namespace tenon::authoring
