#include "building/build.hpp"
#include "building/step.hpp"
#include "tenon/support/process.hpp"

namespace tenon::authoring {
namespace {

/// Cargo says where the library is, since its settings can move that anywhere.
Result<fs::path> find_cdylib(const Source& source, std::string_view messages) {
  for (const auto line : split(messages, '\n')) {
    const Json message = parse_json(line).value_or(Json());
    std::error_code ignored;
    if (!has(member(member(message, "target"), "kind"), Json("cdylib")) ||
        !fs::equivalent(text_of(message, "manifest_path"), source.path / "Cargo.toml", ignored)) {
      continue;
    }
    for (const auto& file : decode<std::vector<std::string>>(member(message, "filenames"))
                                .value_or(std::vector<std::string>())) {
      if (file.ends_with(".so")) return file;
    }
  }
  return fail(Code::not_found, "cargo built no shared library",
              R"(Set crate-type = ["cdylib"] under [lib] in Cargo.toml.)");
}

}  // namespace

Result<fs::path> build_with_cargo(Call& call, const Source& source, BuildOptions options) {
  const auto cargo = find_program(
      "cargo", concat(environment_variable("PATH"), ':', environment_variable("HOME"), "/.cargo/bin"));
  if (!cargo) {
    return fail(Code::unavailable, "cargo is not installed",
                "Install Rust 1.63 or newer: `apt install cargo`, or use rustup.");
  }
  TENON_TRY(messages, memory_file(""));
  TENON_CHECK(
      run_step(call, {.what = "the build",
                      .arguments = {*cargo, "build", "--release", "--message-format=json-render-diagnostics"},
                      .folder = source.path,
                      .data = messages.get()}));
  ::lseek(messages.get(), 0, SEEK_SET);
  TENON_TRY(text, read_all(messages.get(), "cargo's messages"));
  TENON_TRY(library, find_cdylib(source, text));
  TENON_TRY(built, assemble(call, source, library));
  Step tests = test_step(call, source, built);
  tests.arguments = {*cargo, "test"};
  if (options.test) TENON_CHECK(run_step(call, tests));
  return built;
}

}  // namespace tenon::authoring
