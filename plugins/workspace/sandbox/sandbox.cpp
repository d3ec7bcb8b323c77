#include "sandbox.hpp"

#include <sys/ioctl.h>

#include "bubblewrap.hpp"
#include "common/bubblewrap.hpp"
#include "departures.hpp"
#include "frames.hpp"
#include "tenon/contracts/skills.hpp"
#include "tenon/support/process.hpp"
#include "verb_server.hpp"
#include "view/git_settings.hpp"

namespace tenon::sandbox {
namespace {

constexpr std::chrono::milliseconds supervisor_patience{10000};
/// Time for a command to end by itself.
constexpr std::chrono::milliseconds refusal_patience{700};

std::string setup_text(const Settings& settings, const Blueprint& blueprint, const std::string& bash,
                       const std::string& programs, const std::vector<std::string>& writable,
                       const Uplink* uplink, Variables files, const Landlocked* landlocked = nullptr) {
  Variables environment =
      blueprint.alone ? bare_environment(writable) : usual_environment(settings, programs + "/bin");
  if (blueprint.lasting || blueprint.loads_builtin)
    environment.try_emplace("BASH_ENV", programs + "/libexec/builtin.bash");
  std::vector<std::string> ports;
  if (uplink != nullptr) {
    for (const auto& [name, value] : uplink->furnishings().variables) environment[name] = value;
    for (const std::uint16_t port : uplink->ports()) ports.push_back(concat(port));
    files.insert(uplink->furnishings().files.begin(), uplink->furnishings().files.end());
  }
  for (const auto& [name, value] : blueprint.environment) environment[name] = value;
  if (landlocked != nullptr) landlocked->move(environment, files);
  std::vector<std::string> words{
      bash, landlocked != nullptr ? landlocked->place_of(blueprint.folder) : blueprint.folder,
      join(writable, "\n"), join(ports, " "), concat(files.size())};
  for (const auto& [path, content] : files)
    words.insert(words.end(), {path, content.substr(0, content.find('\0'))});
  for (const auto& [name, value] : environment) words.push_back(concat(name, '=', value));
  const control::Setup setup{settings.memory_bytes(),
                             settings.max_processes,
                             blueprint.lasting,
                             settings.network,
                             uplink != nullptr && landlocked == nullptr,
                             blueprint.alone,
                             settings.min_free_disk_mib.has_value(),
                             settings.min_free_disk_mib.value_or(0) << 20};
  return concat(std::string_view(reinterpret_cast<const char*>(&setup), sizeof(setup)), pack(words));
}

/// Only somebody else's program can be: an agent's commands need their own /tmp and ports, and virtual files.
bool takes_landlock(const Instance& instance, const Settings& settings, const Blueprint& blueprint) {
  if (!blueprint.reach || settings.network || settings.run_unconfined || !landlock::is_strict_enough())
    return false;
  const auto bubblewrap = find_bubblewrap(instance, settings, {instance.root()});
  return bubblewrap && confinement::is_denied_namespaces(*bubblewrap);
}

std::size_t bytes_waiting(const Descriptor& pipe) {
  int count = 0;
  return ::ioctl(pipe.get(), FIONREAD, &count) == 0 ? static_cast<std::size_t>(count) : 0;
}

}  // namespace

Result<Descriptor> Sandbox::start_empty(const Instance& instance, const Settings& settings,
                                        const std::string& bubblewrap, Launch launch) {
  const std::string filter_path = instance.host_folder("prefix") / confinement::filter_file;
  const Descriptor filter(::open(filter_path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!filter)
    return fail(Code::unavailable, system_error("read", filter_path).message, "Install Tenon again.");
  TENON_TRY(options, memory_file(pack(confinement::isolation_options(settings.network)) +
                                 pack(empty_view_options(instance))));
  TENON_TRY(link, make_sockets(SOCK_SEQPACKET));
  launch.descriptors.insert(launch.descriptors.end(), {link[0].get(), filter.get(), options.get()});
  // bubblewrap gets no environment that could steer it.
  launch.arguments.insert(launch.arguments.begin(),
                          {bubblewrap, "--args", std::to_string(control::slot_count)});
  TENON_TRY(process, Process::start(launch));
  process_ = std::move(process);
  return std::move(link[1]);
}

Result<> Sandbox::start_landlocked(const Instance& instance, const Blueprint& blueprint, Launch launch,
                                   Descriptor broker) {
  const Settings& settings = blueprint.settings != nullptr ? *blueprint.settings : instance.state<Settings>();
  TENON_TRY(planned, blueprint.plan());
  auto writable = writable_folders(instance, planned.mounts);
  View view(instance, settings, planned.mounts, blueprint.kept_home);
  for (const auto& mount : blueprint.extra_mounts) view.reveal(mount, {});
  TENON_TRY(made,
            Landlocked::make(instance, view, planned.mounts, blueprint.extra_mounts, blueprint.kept_home));
  Landlocked& landlocked = landlocked_.emplace(std::move(made));
  TENON_TRY(gate,
            landlocked.link(blueprint.reach.value_or(Reach()).name, std::move(broker), uplink_->ports()));
  const std::string programs = instance.folder() / "inside";
  writable.push_back(landlocked.scratch());
  TENON_CHECK(
      write_all(launch.descriptors.at(control::setup),
                setup_text(settings, blueprint, "bash", programs, writable, uplink_.get(), {}, &landlocked),
                "the setup"));
  launcher_ = {instance.host_folder("prefix") / landlock::launcher_file, "gated"};
  launch.arguments = {programs + "/libexec/supervisor", landlocked.scratch()};
  launch.descriptors.at(control::broker) = -1;
  launch.descriptors.insert(launch.descriptors.end(),
                            {gate.get(), landlocked.filter(), landlocked.ruleset()});
  // The gate is for the program, which its launcher puts behind it.
  TENON_CHECK(send_filter({}));
  TENON_TRY(process, Process::start(launch));
  process_ = std::move(process);
  return {};
}

Result<std::unique_ptr<Sandbox>> Sandbox::start(const Instance& instance, const Blueprint& blueprint) {
  const Settings& settings = blueprint.settings != nullptr ? *blueprint.settings : instance.state<Settings>();
  const std::string programs =
      settings.run_unconfined ? (instance.folder() / "inside").native() : std::string(programs_folder);
  TENON_TRY(channel, make_sockets(SOCK_SEQPACKET));
  TENON_TRY(out, make_pipe());
  TENON_TRY(err, make_pipe());
  TENON_TRY(diagnostics, memory_file(""));
  TENON_TRY(setup, memory_file(""));
  TENON_TRY(state, memory_file(blueprint.saved_state));
  if (blueprint.lasting) {
    // Between commands nobody reads, and a background child should not have to wait soon.
    for (const Pipe* pipe : {&out, &err}) ::fcntl(pipe->reader.get(), F_SETPIPE_SZ, 1 << 20);
  }
  auto sandbox = std::make_unique<Sandbox>();
  Descriptor inner_link;
  if (!settings.network && !settings.run_unconfined && !blueprint.alone) {
    TENON_TRY(uplink, Uplink::make(instance, !blueprint.isolated, blueprint.reach, inner_link));
    sandbox->uplink_ = std::move(uplink);
  }
  const auto outputs = blueprint.outputs.value_or(
      std::array{out.writer.get(), (blueprint.merge_output ? out : err).writer.get()});
  const Launch launch{.arguments = {programs + "/libexec/supervisor"},
                      .descriptors = {-1, -1, diagnostics.get(), channel[1].get(), blueprint.input.get(),
                                      outputs[0], outputs[1], setup.get(), state.get(), inner_link.get()},
                      .folder = "/"};
  sandbox->channel_ = std::move(channel[0]);
  sandbox->diagnostics_ = std::move(diagnostics);
  sandbox->streams_ = {std::move(out.reader), std::move(err.reader)};
  sandbox->prefix_ = instance.host_folder("prefix");
  sandbox->name_ = blueprint.name;
  sandbox->lasting_ = blueprint.lasting;
  if (blueprint.alone) sandbox->launcher_ = {programs + "/libexec/alone", programs + "/alone.bpf"};
  if (takes_landlock(instance, settings, blueprint)) {
    TENON_CHECK(sandbox->start_landlocked(instance, blueprint, launch, std::move(inner_link)));
    return sandbox;
  }

  // If this closes unused, the supervisor ends.
  Result<Descriptor> link;
  const auto early = settings.run_unconfined ? std::nullopt : usual_bubblewrap(instance, settings);
  if (early) link = sandbox->start_empty(instance, settings, *early, launch);
  TENON_TRY(planned, blueprint.plan());
  const auto writable = writable_folders(instance, planned.mounts);
  const bool is_furnished = !blueprint.alone && !blueprint.isolated && !settings.run_unconfined;
  const auto caches = is_furnished ? project_caches(instance, home_folder()) : std::vector<Cache>();
  const auto bash = find_trusted("bash", writable);
  if (!bash)
    return fail(Code::unavailable, "cannot start the sandbox: bash is not installed", "Install bash.");
  sandbox->bash_ = *bash;
  TENON_CHECK(write_all(setup.get(),
                        setup_text(settings, blueprint, *bash, programs, writable, sandbox->uplink_.get(),
                                   is_furnished ? users_git_files(instance, writable) : Variables()),
                        "the setup"));
  if (settings.run_unconfined) {
    TENON_CHECK(sandbox->send_filter(planned.filter));
    TENON_TRY(process, Process::start(launch));
    sandbox->process_ = std::move(process);
    return sandbox;
  }

  TENON_TRY(bubblewrap, find_bubblewrap(instance, settings, writable));
  if (bubblewrap != early) link = sandbox->start_empty(instance, settings, bubblewrap, launch);
  TENON_CHECK(link);
  TENON_CHECK(sandbox->send_filter(planned.filter));
  View& view = sandbox->view_.emplace(instance, settings, std::move(planned.mounts), blueprint.kept_home);
  for (const Cache& cache : caches) view.keep(cache);
  for (const auto& folder : blueprint.open_scratch) view.leave_open(folder);
  for (const auto& mount : blueprint.extra_mounts)
    view.reveal(mount, blueprint.reach ? std::vector<std::string>() : writable);
  const auto of_skills =
      blueprint.alone || blueprint.isolated ? std::vector<std::string>() : instance.use(skills::folders);
  for (const std::string& folder : of_skills.value_or(std::vector<std::string>())) {
    if (auto real = resolve_outside(folder, writable))
      view.reveal({workspace::MountKind::read_only, sandbox->skill_folders_.emplace_back(std::move(*real))},
                  writable);
  }
  TENON_TRY(steps, memory_file(pack_steps(view.steps())));
  TENON_TRY(mounter,
            Process::start({.arguments = {instance.folder() / "inside/libexec/mounter"},
                            .descriptors = {steps.get(), -1, sandbox->diagnostics_.get(), link->get()}}));
  sandbox->mounter_ = std::move(mounter);
  return sandbox;
}

Result<> Sandbox::send_filter(const std::vector<std::uint32_t>& filter) const {
  const auto bytes = std::as_bytes(std::span(filter));
  TENON_TRY(file, bytes.empty() ? Descriptor()
                                : memory_file({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  control::send(channel_.get(), {control::Kind::gate}, file.get());
  return {};
}

Result<> Sandbox::consult(const Call& call, const Job& job, bool ended) {
  held_.clear();
  if (!ended) control::send(channel_.get(), {control::Kind::pause});
  auto held = call.use(workspace::consult, {name_, ended}, job.options);
  if (held && held->change && job.ask) {
    const auto approved = job.ask(*held);
    if (!approved) denial_ = approved.error();
    held = call.use(workspace::consult, {name_, ended, *held, approved.has_value()}, job.options);
  }
  if (!ended) control::send(channel_.get(), {control::Kind::resume});
  return held || call.cancelled() ? Result<>() : fail(held.error());
}

Result<> Sandbox::submit(const Job& job) const {
  const auto words = job.arguments.empty()
                         ? std::vector<std::string>{bash_, "--norc", "-c", "--", job.command, "bash"}
                         : job.arguments;
  TENON_TRY(content, memory_file(lasting_ ? job.command : pack(launcher_) + pack(words)));
  // If this fails the supervisor is gone, which the next read shows.
  control::send(channel_.get(), {.kind = control::Kind::run, .timeout_ms = job.timeout_ms}, content.get());
  return {};
}

bool Sandbox::forward(Stream stream, const Job& job, std::size_t most) {
  Descriptor& pipe = streams_[static_cast<std::size_t>(stream)];
  std::string buffer(most, '\0');
  const auto count = TEMP_FAILURE_RETRY(::read(pipe.get(), buffer.data(), most));
  if (count <= 0) pipe.close();
  return count <= 0 || job.on_output(stream, {buffer.data(), static_cast<std::size_t>(count)});
}

void Sandbox::forward_waiting(const Job& job) {
  for (const std::size_t i : {0, 1}) {
    if (const auto waiting = bytes_waiting(streams_[i])) forward(static_cast<Stream>(i), job, waiting);
  }
}

Result<control::Message> Sandbox::execute(Call& call, const Job& job) {
  if (uplink_) uplink_->begin(call, job);
  auto ending = supervise(call, job);
  if (uplink_) uplink_->end(call, job);
  return ending;
}

Result<control::Message> Sandbox::supervise(Call& call, const Job& job) {
  cancelled_.clear();
  const auto watch = call.on_cancel([this] { cancelled_.raise(); });
  TENON_CHECK(submit(job));
  if (landlocked_) TENON_CHECK(landlocked_->open_gate(call));
  CallOptions for_verbs = job.options;
  if (uplink_)
    (for_verbs.context = job.options.context.value_or(Json::object())).value()[std::string(uplink_key)] =
        uplink_->name();
  VerbServer verbs(call, for_verbs);
  // The supervisor keeps the time. This is for one that does not answer.
  const auto whole_time = [&] {
    return job.timeout_ms == 0 ? Deadline()
                               : Deadline(std::chrono::milliseconds(job.timeout_ms) + supervisor_patience);
  };
  Deadline deadline = whole_time();
  const auto pause = [&](bool paused) {
    control::send(channel_.get(), {paused ? control::Kind::pause : control::Kind::resume});
    deadline = whole_time();
  };
  std::optional<Deadline> after_refusal;
  bool interrupted = false;
  std::vector<pollfd> watched;
  while (true) {
    watched = {{streams_[0].get(), POLLIN},
               {streams_[1].get(), POLLIN},
               {channel_.get(), POLLIN},
               {interrupted ? -1 : cancelled_.descriptor(), POLLIN},
               {interrupted ? -1 : held_.descriptor(), POLLIN}};
    const auto network = uplink_ && !interrupted ? uplink_->watched() : std::array<pollfd, 2>{{{-1}, {-1}}};
    watched.insert(watched.end(), network.begin(), network.end());
    verbs.watch(watched);
    const bool lingers = after_refusal && !interrupted;
    if (!wait_for_any(watched, lingers ? *after_refusal : deadline) && !lingers) return fail(failure());
    verbs.tend(std::span(watched).subspan(7));
    bool wanted = watched[3].revents == 0;
    if (wanted && (watched[5].revents != 0 || watched[6].revents != 0)) {
      TENON_TRY(refused, uplink_->attend(call, job, pause));
      if (refused && job.stops_at_refusal && !after_refusal) after_refusal.emplace(refusal_patience);
    }
    if (lingers && after_refusal->passed() && watched[2].revents == 0) {
      wanted = false;
      job.on_notice("the command went on after that refusal, so every process in the sandbox was killed",
                    "If it can do without that host, run it again. It will not be stopped for the same one.");
    }
    for (const std::size_t i : {0, 1}) {
      if (watched[i].revents == 0) continue;
      wanted &= forward(static_cast<Stream>(i), job, std::max<std::size_t>(1, bytes_waiting(streams_[i])));
    }
    // After its end, a command's time is over and there is nothing to interrupt.
    if (watched[4].revents != 0 && wanted && !interrupted && watched[2].revents == 0) {
      TENON_CHECK(consult(call, job));
      deadline = whole_time();
    }
    if ((!wanted || denial_) && !std::exchange(interrupted, true)) {
      control::send(channel_.get(), {control::Kind::interrupt});
      deadline = Deadline(supervisor_patience);
    }
    if (watched[2].revents == 0) continue;
    auto received = control::receive(channel_.get());
    if (!received) {
      TENON_CHECK(call.proceed());
      return fail(failure());
    }
    const control::Kind kind = received->message.kind;
    if (kind == control::Kind::gate) {
      TENON_CHECK(call.use(workspace::attend,
                           {name_, ::getpid(), received->attached.get(), held_.descriptor(), skill_folders_},
                           job.options));
      continue;
    }
    stood_ = true;
    if (kind == control::Kind::ready && received->attached) {
      state_ = std::move(received->attached);
      processes_->shell = received->message.shell;
      processes_->root = process_.id();
    }
    if (kind == control::Kind::client && received->attached && job.serves_verbs)
      verbs.admit(std::move(received->attached));
    if (kind == control::Kind::client && !job.serves_verbs)
      refuse_client(received->attached.get(), "no verb is served to isolated code",
                    "Use the shell for that.");
    if (kind != control::Kind::ended) continue;
    forward_waiting(job);
    if (job.asks && !denial_) TENON_CHECK(consult(call, job, true));
    if (!lasting_ && view_) call.state<Departures>().add(std::move(process_));
    return received->message;
  }
}

Error Sandbox::failure() {
  stop();
  if (!stood_) return diagnose(control::content_of(diagnostics_.get()), prefix_);
  return {Code::unavailable, "the sandbox ended in the middle of the command",
          "Check what the command has done so far, and run it again."};
}

void Sandbox::stop() {
  processes_->root = 0;
  channel_.close();
  if (!process_) return;
  std::array<pollfd, 1> watched{{{process_.descriptor(), POLLIN}}};
  wait_for_any(watched, Deadline(supervisor_patience));
  process_ = Process();
}

bool Sandbox::is_intact() const {
  pollfd hangup{channel_.get(), 0};
  return channel_ && ::poll(&hangup, 1, 0) == 0 && (!view_ || view_->is_intact());
}

std::optional<std::string> Sandbox::saved_state() const {
  return state_ ? std::optional(control::content_of(state_.get())) : std::nullopt;
}

}  // namespace tenon::sandbox
