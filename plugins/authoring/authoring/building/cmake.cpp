#include "building/build.hpp"
#include "building/step.hpp"
#include "tenon/support/process.hpp"

namespace tenon::authoring {
namespace {

Result<std::string> choose_generator() {
  if (find_program("ninja", environment_variable("PATH"))) return "Ninja";
  if (find_program("make", environment_variable("PATH"))) return "Unix Makefiles";
  return fail(Code::unavailable, "neither ninja nor make is installed",
              "Install one: `apt install ninja-build`.");
}

/// CMake reads the toolchain's variables only once, and refuses a build tree that has moved. So the tree is
/// started again when any of that differs. Otherwise it configures itself when it must.
Result<> configure(Call& call, const Source& source, const std::string& cmake, BuildOptions options) {
  TENON_TRY(generator, choose_generator());
  const fs::path work = source.work();
  Step step{"configuring",
            {cmake, "-S", source.path, "-B", work, "-G", generator,
             concat("-DTenon_DIR=", (call.instance().host_folder("prefix") / "lib/cmake/Tenon").native()),
             "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_C_FLAGS_RELEASE=-O2 -DNDEBUG",
             "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
             "--no-warn-unused-cli"},
            source.path,
            true};
  std::string toolchain = join(step.arguments, "\n");
  for (const char* name : {"CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "CMAKE_TOOLCHAIN_FILE"})
    toolchain += concat('\n', name, '=', environment_variable(name));
  step.arguments.push_back(concat("-DBUILD_TESTING=", options.test ? "ON" : "OFF"));
  const std::string wanted = concat(toolchain, '\n', step.arguments.back());

  const fs::path record = work / "configured.txt";
  const std::string before = read_file(record).value_or("");
  if (before == wanted) return {};
  std::error_code ignored;
  fs::remove_all(before.starts_with(toolchain + '\n') ? record : work, ignored);
  TENON_CHECK(run_step(call, step));
  return replace_file(record, wanted, {.durable = false});
}

Result<fs::path> find_finished(const Source& source) {
  const fs::path modules = source.work() / "modules";
  const auto is_ours = [&](const fs::path& folder) {
    return text_of(read_manifest(folder).value_or(Json()), "name") == source.name;
  };
  if (is_ours(modules / source.name)) return modules / source.name;
  std::error_code fault;
  for (fs::directory_iterator it(modules, fault), end; !fault && it != end; it.increment(fault)) {
    if (is_ours(it->path())) return it->path();
  }
  return fail(Code::not_found, concat("the build made no module named '", source.name, "'"),
              concat("Call tenon_add_module(", source.name,
                     " SOURCES ...) in CMakeLists.txt, with no OUTPUT_DIRECTORY."));
}

}  // namespace

Result<fs::path> build_with_cmake(Call& call, const Source& source, BuildOptions options) {
  const auto cmake = find_program("cmake", environment_variable("PATH"));
  if (!cmake)
    return fail(Code::unavailable, "cmake is not installed", "Install 3.25 or newer: `apt install cmake`.");
  TENON_CHECK(configure(call, source, *cmake, options));
  TENON_CHECK(run_step(
      call, {"the build",
             {*cmake, "--build", source.work(), "--parallel", concat(::sysconf(_SC_NPROCESSORS_ONLN))},
             source.path}));
  if (options.test) {
    const auto ctest = find_program("ctest", environment_variable("PATH"));
    if (!ctest)
      return fail(Code::unavailable, "ctest is not installed", "It comes with cmake: `apt install cmake`.");
    TENON_CHECK(
        run_step(call, {"the tests", {*ctest, "--output-on-failure", "--no-tests=error"}, source.work()}));
  }
  return find_finished(source);
}

}  // namespace tenon::authoring
