// The `tenon` program.

#include "cli/builtin/contributions.hpp"
#include "cli/completion.hpp"
#include "cli/terminal/terminal.hpp"
#include "tenon/host.hpp"

namespace tenon::runtime {
namespace {

Caller person_at_terminal(bool assume_yes) {
  return {.audience = Audience::staff, .assume_yes = assume_yes, .transport = "terminal"};
}

Result<Host> open_host(const Globals& globals) {
  std::error_code fault;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", fault);
  if (fault) return fail(Code::unavailable, "cannot find where Tenon is installed", "Mount /proc.");
  HostOptions options{
      .prefix = program.parent_path().parent_path(), .config = globals.config, .profile = globals.profile};
  // The profile says which modules read these variables.
  if (!globals.mode.empty()) ::setenv("TENON_MODE", globals.mode.c_str(), 1);
  if (!globals.remote.empty()) ::setenv("TENON_REMOTE", globals.remote.c_str(), 1);
  if (const char* remote = std::getenv("TENON_REMOTE"); remote != nullptr && *remote != '\0') {
    if (!globals.profile.empty())
      return fail(Code::validation, "a server chooses its own modules",
                  "Leave out --profile, or --remote and TENON_REMOTE.");
    if (!globals.mode.empty())
      return fail(Code::validation, "a server chooses its own mode",
                  "Leave out --mode, and set permissions.mode there.");
    options.profile = "remote";
  }
  for (const auto& folder : globals.folders)
    options.start = options.start == "." ? folder : (options.start / folder).native();
  return Host::open(std::move(options));
}

int complete_line(Words words, Terminal& terminal) {
  if (words.empty()) return 0;
  Words before = words.first(words.size() - 1);
  Globals globals;
  if (!globals.take_all(before)) return 0;
  if (auto host = open_host(globals)) {
    terminal.write_out(
        complete_word(verbs_of(kernel_of(*host)), person_at_terminal(false), before, words.back()));
  }
  return 0;
}

/// Those of the system's libraries only free memory. A user's library may have more to do, as a sanitizer
/// has.
void skip_destructors([[maybe_unused]] const Kernel& kernel) {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  const auto may_have_any = [](const Module* it) {
    return !it->is_shipped() && !it->confined && !it->manifest().library.empty();
  };
  // The last to be registered runs first.
  if (std::ranges::none_of(kernel.catalog.boot_order(), may_have_any) && kernel.registry.revision() == 0)
    ::on_exit([](int status, void* /*unused*/) { std::_Exit(std::fflush(nullptr) == 0 ? status : 1); },
              nullptr);
#endif
}

/// `opening` has the global flags that choose the host. Where more of those follow the verb, it starts again.
int run_on_host(Words all, Words words, const Globals& leading, const Globals& opening, Terminal& terminal) {
  Globals globals = leading;
  std::optional<Result<Host>> host = open_host(opening);
  if (!*host) return report_usage_error(host->error(), all, terminal);
  Kernel& kernel = kernel_of(**host);
  auto command =
      read_command(verbs_of(kernel), person_at_terminal(false), words, globals, terminal.out_style);
  if (!globals.same_host(opening) && opening.same_host(leading)) {
    host.reset();
    return run_on_host(all, words, leading, globals, terminal);
  }

  const bool is_own = command && command->verb != nullptr && command->verb->module->is_host();
  const bool says_so = is_own && is_true(*command->descriptor, shows_warnings_mark);
  for (const auto& warnings : {kernel.settings.warnings(), kernel.catalog.warnings()}) {
    for (const auto& warning : warnings)
      kernel.log.write(says_so ? TENON_LOG_DEBUG : TENON_LOG_WARNING, "", warning);
  }
  if (!command) return report_usage_error(command.error(), all, terminal);

  const Link link = (*host)->as(person_at_terminal(globals.yes), true);
  const bool runs_a_module =
      is_own ? is_true(*command->descriptor, interruptible_mark) : command->verb != nullptr;
  terminal.connect(link, kernel.places.start, runs_a_module);
  const int status = run_command(link, std::move(*command), globals.json, terminal);
  terminal.disconnect();
  // A leak checker finds the host through this.
  [[maybe_unused]] static const Kernel* volatile left_behind = &kernel;
  (*host)->close_for_exit();
  skip_destructors(kernel);
  return status;
}

int run_line(Words all, Terminal& terminal) {
  if (!all.empty() && all.front() == "--complete") return complete_line(all.subspan(1), terminal);
  Words words = all;
  Globals globals;
  if (const auto taken = globals.take_all(words); !taken)
    return report_usage_error(taken.error(), all, terminal);
  if (!globals.version) return run_on_host(all, words, globals, globals, terminal);
  terminal.write_out(version_text(globals.json));
  return 0;
}

}  // namespace
}  // namespace tenon::runtime

int main(int argc, char** argv) {
  using namespace tenon::runtime;
  // It outlives main(), since the thread that waits for signals does.
  static auto& terminal = *new Terminal;
  const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  try {
    return terminal.conclude(run_line(words, terminal));
  } catch (...) {
    return report_usage_error(tenon::current_error(), words, terminal);
  }
}
