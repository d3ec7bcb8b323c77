// sandbox.runApart: somebody else's program, with no more than it is given.
#include "common/confinement.hpp"
#include "contributions.hpp"
#include "execution.hpp"
#include "tenon/contracts/apart.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/support/encoding.hpp"
#include "view/paths.hpp"

namespace tenon::sandbox {
namespace {

constexpr std::size_t most_kept_bytes = 1 << 20;

Result<workspace::MountPlan> plan_granted(const Call& call, const std::string& name, const Job& job) {
  TENON_TRY(plan, call.use(workspace::mounts, {.sandbox = name, .gate = true}, job.options));
  for (workspace::Mount& cover : empty_workspace(call.instance().root()).mounts) {
    const auto is_same = [&](const workspace::Mount& it) { return it.path == cover.path; };
    if (std::ranges::none_of(plan.mounts, is_same)) plan.mounts.insert(plan.mounts.begin(), std::move(cover));
  }
  return std::move(plan);
}

Result<Blueprint> blueprint_of(const Apart& wanted, const Settings& settings, const Call& call) {
  const bool has_streams = wanted.streams.size() == 3;
  if (has_streams && wanted.process != ::getpid())
    return fail(Code::unavailable, "the sandbox must run in the host's process",
                "Take it off modules.workers.");
  for (const auto& paths : {wanted.readable, wanted.writable, std::vector{wanted.folder, wanted.home}}) {
    if (std::ranges::any_of(paths, [](const std::string& it) { return it.size() >= PATH_MAX; }))
      return fail(Code::validation, "a path is longer than the system allows", "Give a real path.");
  }
  for (const auto& argument : wanted.arguments) TENON_CHECK(check_text(argument, "an argument"));
  for (const auto& [name, value] : wanted.environment) TENON_CHECK(check_text(name + value, "a variable"));
  TENON_TRY(input, has_streams ? Descriptor(::fcntl(wanted.streams[0], F_DUPFD_CLOEXEC, 0))
                               : memory_file(call.bytes()));
  Blueprint blueprint{.name = random_token(),
                      .folder = wanted.folder,
                      .environment = wanted.environment,
                      .input = std::move(input),
                      .isolated = true,
                      .kept_home = wanted.home,
                      .settings = &settings,
                      .open_scratch = {"/tmp"},
                      .reach = Reach{wanted.name, wanted.hosts, wanted.secrets, wanted.registries}};
  if (has_streams) blueprint.outputs = {wanted.streams[1], wanted.streams[2]};
  for (const auto& path : wanted.writable)
    blueprint.extra_mounts.push_back({workspace::MountKind::writable, normal_path(path)});
  for (const auto& path : wanted.readable)
    blueprint.extra_mounts.push_back({workspace::MountKind::read_only, normal_path(path)});
  return blueprint;
}

Result<Departure> run_program_apart(const Apart& wanted, Call& call) {
  const Settings& usual = call.state<Settings>();
  const Settings settings{.memory_mib = usual.memory_mib,
                          .min_free_disk_mib = usual.min_free_disk_mib,
                          .max_processes = usual.max_processes,
                          .bubblewrap = usual.bubblewrap};
  Departure departure;
  Job job{.arguments = wanted.arguments,
          .timeout_ms = wanted.timeout_ms,
          .options = as_agent(),
          .serves_verbs = false};
  job.on_output = [&](Stream stream, std::string_view bytes) {
    std::string& kept = stream == Stream::out ? departure.out : departure.err;
    departure.cut |= stream == Stream::out && kept.size() + bytes.size() > most_kept_bytes;
    kept += bytes.substr(0, most_kept_bytes - kept.size());
    return true;
  };
  job.on_notice = [&](std::string_view message, std::string_view /*hint*/) {
    call.emit({{"type", "refused"}, {"message", message}});
  };
  job.may_reach = [&](const std::string& host) {
    return call.use(host::ask, {{"type", host_needed}, {"host", host}}).value_or(Json()) == Json(true);
  };
  TENON_TRY(blueprint, blueprint_of(wanted, settings, call));
  blueprint.plan = [&] { return empty_workspace(call.instance().root()); };
  if (!wanted.granted.readable.empty() || !wanted.granted.writable.empty()) {
    TENON_TRY(session, call.use(workspace::open, {.track = false, .only = wanted.granted}, job.options));
    job.options.context = session.context();
    blueprint.plan = [&] { return plan_granted(call, blueprint.name, job); };
  }
  TENON_TRY(sandbox, Sandbox::start(call.instance(), blueprint));
  blueprint.input.close();
  TENON_TRY(ending, sandbox->execute(call, job));
  TENON_CHECK(call.proceed());
  return Departure{ending.status, ending.timed_out, as_utf8(std::move(departure.out)),
                   as_utf8(std::move(departure.err)), departure.cut};
}

}  // namespace

void add_apart_service(Module& module) {
  module.service(run_apart, run_program_apart);
}

}  // namespace tenon::sandbox
