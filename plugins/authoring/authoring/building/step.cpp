#include "building/step.hpp"

#include "tenon/support/process.hpp"

namespace tenon::authoring {
namespace {

struct MissingTool {
  std::string_view sign;
  const char* cause;
  const char* fix;
};

constexpr const char* install_cxx = "Install one (`apt install g++`), or name it in CXX.";
constexpr const char* install_cc = "Install one (`apt install gcc libc6-dev`), or name it in CC.";
constexpr const char* install_rust =
    "Install Rust 1.63 or newer (`apt install cargo`, or `rustup default stable`).";

constexpr std::array<MissingTool, 9> missing_tools{{
    {"No CMAKE_CXX_COMPILER could be found", "no C++ compiler is installed", install_cxx},
    {"compiler set in environment variable CXX", "the compiler that CXX names does not exist", install_cxx},
    {"No CMAKE_C_COMPILER could be found", "no C compiler is installed", install_cc},
    {"compiler set in environment variable CC", "the compiler that CC names does not exist", install_cc},
    {"C++ needs nlohmann_json", "nlohmann_json 3.11 or tl-expected is not installed",
     "Install both: `apt install nlohmann-json3-dev libexpected-dev`."},
    {"The tests need Catch2", "Catch2 is not installed", "Install 2.13 or 3: `apt install catch2`."},
    {"linker `cc` not found", "Rust links with a C compiler, and none is installed",
     "Install one: `apt install gcc libc6-dev`."},
    {"could not execute process `rustc", "rustc is not installed", install_rust},
    {"rustup could not choose a version", "rustup has no default toolchain", install_rust},
}};

/// With the next line, where that holds the message (CMake) or the place (rustc).
std::string first_fault(std::string_view output) {
  const auto lines = split(output, '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto line = trim(lines[i]);
    const auto next = i + 1 < lines.size() ? trim(lines[i + 1]) : "";
    if (line.starts_with("CMake Error") || (line.starts_with("error") && next.starts_with("-->")))
      return concat(line, ' ', next);
    const auto shows = [&](const char* sign) { return contains(line, sign); };
    if (std::ranges::any_of(std::array{"error:", "error[", "undefined reference", ": FAILED", "... FAILED",
                                       "... FAIL", "FAIL: ", "ERROR: ", "not ok ", "Assertion `"},
                            shows))
      return std::string(line);
  }
  return {};
}

Error step_failure(const Step& step, std::string_view output, int status) {
  for (const auto& tool : missing_tools) {
    if (contains(output, tool.sign)) return {Code::unavailable, tool.cause, tool.fix};
  }
  const std::string fault = first_fault(output);
  return {Code::unavailable,
          fault.empty() ? concat(step.what, " failed with status ", status)
                        : concat(step.what, " failed: ", utf8_prefix(fault, 500)),
          "Correct that. The whole output is on stderr."};
}

}  // namespace

Result<> run_step(Call& call, const Step& step) {
  TENON_TRY(pipe, make_pipe());
  const int writer = pipe.writer.get();
  auto environment = current_environment();
  for (const std::string& entry : step.environment) {
    std::erase_if(environment, [&](const std::string& it) {
      return it.starts_with(entry.substr(0, entry.find('=') + 1));
    });
    environment.push_back(entry);
  }
  TENON_TRY(process, Process::start({.arguments = step.arguments,
                                     .environment = std::move(environment),
                                     .descriptors = {-1, step.data < 0 ? writer : step.data, writer},
                                     .folder = step.folder}));
  pipe.writer.close();
  const Wakeup stop;
  const auto watch = call.on_cancel([&] { stop.raise(); });

  constexpr std::size_t most_kept = std::size_t{1} << 20;
  std::string output;
  std::string buffer(65536, '\0');
  std::array<pollfd, 3> watched{
      {{pipe.reader.get(), POLLIN}, {process.descriptor(), POLLIN}, {stop.descriptor(), POLLIN}}};
  // It ends with the program and not with the pipe, which a compiler's cache server may hold open.
  while (wait_for_any(watched) && watched[2].revents == 0 &&
         (watched[0].revents != 0 || watched[1].revents == 0)) {
    const auto count = ::read(watched[0].fd, buffer.data(), buffer.size());
    if (count == 0) watched[0].fd = -1;
    if (count <= 0) continue;
    const std::string_view piece(buffer.data(), static_cast<std::size_t>(count));
    if (output.size() < most_kept) output += piece;
    if (!step.quiet) call.print_error(piece);
  }
  if (watched[2].revents != 0) {
    // Only ninja can stop its compilers, which are in process groups of their own.
    process.signal(SIGTERM);
    wait_for_any(std::span(watched).subspan(1, 1), Deadline(std::chrono::seconds(1)));
    return call.proceed();
  }
  const int status = process.wait();
  if (status == 0) return {};
  if (step.quiet) call.print_error(output);
  return fail(step_failure(step, output, status));
}

}  // namespace tenon::authoring
