// The backends podman and docker.
#include "contributions.hpp"
#include "tenon/support/process.hpp"

namespace tenon::code {
namespace {

/// Takes the engine, the container's name, and the words that run it. Descriptor 3 is a pipe that only the
/// host holds open. If the host dies, the subshell removes the container, and again in case that was still
/// being made.
constexpr const char* guarded_run =
    R"(engine=$1 name=$2; shift 2
(read -r _ <&3; for _ in 1 2; do "$engine" kill "$name"; "$engine" rm -f "$name"; sleep 5; done) </dev/null >/dev/null 2>&1 &
exec "$engine" "$@" 3<&-)";

/// The engine's own, as opposed to the code's.
constexpr int engine_failed = 125;

/// Where the runtime beneath the engine fails, the status is 126 or 127, as from a shell within.
bool never_started(const Finished& done) {
  const bool from_runtime = (done.status == 126 || done.status == 127) && contains(done.err, "OCI ") &&
                            (done.err.starts_with("Error: ") || done.err.starts_with("docker: "));
  return done.out.empty() && (done.status == engine_failed || from_runtime);
}

Result<std::string> find_engine(const std::string& name, const std::string& root) {
  const char* path = std::getenv("PATH");
  if (auto found = find_program_outside(name, path != nullptr ? path : "/usr/bin:/bin", root))
    return std::move(*found);
  return fail(Code::unavailable, concat("no program '", name, "' is on PATH"),
              "Install it, or set code.backend to bubblewrap.");
}

std::vector<std::string> run_words(const Execution& wanted, const std::string& name,
                                   const std::vector<std::string>& more) {
  const auto memory = concat(wanted.memory_mib, 'm');
  std::vector<std::string> words{"run",
                                 "--rm",
                                 "--interactive",
                                 "--name",
                                 name,
                                 "--pull",
                                 "never",
                                 "--network",
                                 "none",
                                 "--memory",
                                 memory,
                                 "--memory-swap",
                                 memory,
                                 "--pids-limit",
                                 concat(wanted.max_processes),
                                 "--cap-drop",
                                 "ALL",
                                 "--security-opt",
                                 "no-new-privileges",
                                 "--read-only",
                                 "--tmpfs",
                                 "/tmp:exec,mode=1777",
                                 "--workdir",
                                 "/tmp",
                                 "--user",
                                 "65534:65534",
                                 "--log-driver",
                                 "none",
                                 "--entrypoint",
                                 wanted.command.front()};
  words.insert(words.end(), more.begin(), more.end());
  words.push_back(wanted.image);
  words.insert(words.end(), wanted.command.begin() + 1, wanted.command.end());
  return words;
}

Result<Ran> run_in_container(const std::string& kind, const Execution& wanted, Call& call) {
  if (wanted.image.empty() || wanted.image.starts_with('-'))
    return fail(Code::validation, concat("the language '", wanted.language, "' has no image"),
                concat("Set code.languages.", wanted.language, ".image."));
  TENON_TRY(engine, find_engine(kind, call.instance().root()));
  TENON_TRY(more, call.instance().settings<std::vector<std::string>>("code.containerArguments"));
  // It would copy the proxies' addresses, with their passwords, into the container.
  if (kind == "podman") more.emplace_back("--http-proxy=false");
  TENON_TRY(life, make_pipe());
  const std::string name = "tenon-code-" + random_token();
  Launch launch{{"/bin/sh", "-c", guarded_run, "sh", engine, name},
                current_environment(),
                {-1, -1, -1, life.reader.get()},
                "/"};
  std::ranges::move(run_words(wanted, name, more), std::back_inserter(launch.arguments));
  const Wakeup cancelled;
  const auto watch = call.on_cancel([&] { cancelled.raise(); });
  TENON_TRY(done, run_process(launch, {call.bytes(), std::chrono::milliseconds(wanted.timeout_ms),
                                       wanted.output_bytes, &cancelled}));
  if (done.timed_out || done.cancelled || done.status >= engine_failed) {
    for (const auto& words : {std::vector<std::string>{engine, "kill", name}, {engine, "rm", "-f", name}})
      std::ignore = run_process({words, launch.environment, {}, "/"}, {.timeout = std::chrono::seconds(30)});
  }
  TENON_CHECK(call.proceed());
  if (never_started(done)) {
    return fail(Code::unavailable, concat(kind, " cannot run the code: ", utf8_prefix(trim(done.err), 1000)),
                contains(done.err, "image not known") || contains(done.err, "No such image")
                    ? concat("No image is pulled by itself. Run: ", kind, " pull ", wanted.image)
                    : concat("See that `", kind, " run ", wanted.image, ' ', wanted.command.front(),
                             "` works. code.containerArguments takes the options that it needs."));
  }
  Ran ran{done.timed_out ? timed_out_status : done.status, std::move(done.out), std::move(done.err),
          done.timed_out, done.truncated};
  if (ran.status == 128 + SIGKILL)
    ran.note = concat("It was killed, perhaps for using more than ", wanted.memory_mib, " MiB of memory.");
  return ran;
}

}  // namespace

void add_containers(Module& module) {
  for (const std::string kind : {"podman", "docker"})
    module.contribute(std::string(backend_kind), kind, [kind](const Execution& wanted, Call& call) {
      return run_in_container(kind, wanted, call);
    });
}

}  // namespace tenon::code
