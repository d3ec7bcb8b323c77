#include "worker/worker_process.hpp"

#include <sys/socket.h>

#include <cstring>

#include "common/broker_link.hpp"
#include "common/bubblewrap.hpp"
#include "worker/ending.hpp"

namespace tenon::runtime {
namespace {

constexpr std::chrono::seconds supervisor_patience{2};
constexpr std::size_t kept_output_bytes = 400;

std::string signal_words(int number) {
  const char* name = ::sigabbrev_np(number);
  if (name == nullptr) return concat("signal ", number);
  return concat("SIG", name, " (", lower_case(::sigdescr_np(number)), ')');
}

/// What a worker is started with, to reach its hosts.
struct BrokerEnds {
  Descriptor link;
  Descriptor authorities;
  /// For the worker's command line: the ports of this machine that it may reach, after the proxy's.
  std::string ports = "none";
};

Result<BrokerEnds> attach_to_broker(const WorkerPlan& plan) {
  if (!plan.brokered) return BrokerEnds();
  TENON_TRY(link, make_sockets(SOCK_SEQPACKET));
  network::Attaching worker = *plan.brokered;
  worker.link = link[0].get();
  TENON_TRY(attached, plan.attach(worker));
  TENON_TRY(authorities, attached.authorities.empty() ? Descriptor() : memory_file(attached.authorities));
  BrokerEnds ends{std::move(link[1]), std::move(authorities), "proxy"};
  for (const auto port : network::machine_ports(*worker.hosts)) ends.ports += concat(',', port);
  return ends;
}

/// Puts bubblewrap before the worker's words. Gives the file of its options, which `launch` names.
Result<Descriptor> wrap_in_bubblewrap(Launch& launch, const WorkerPlan& plan, const BrokerEnds& broker) {
  TENON_TRY(options, memory_file(join(plan.bubblewrap_options, {"\0", 1}) + '\0'));
  launch.descriptors.push_back(options.get());
  std::vector<std::string> words{plan.bubblewrap, "--args", concat(slot::bubblewrap_options)};
  const auto show = [&](const Descriptor& content, const std::string& path) {
    words.insert(words.end(), {"--ro-bind-data", concat(launch.descriptors.size()), path});
    launch.descriptors.push_back(content.get());
  };
  if (broker.authorities) {
    const std::string file = "/tmp/tenon-authorities.pem";
    show(broker.authorities, file);
    for (const char* name : network::authority_variables) words.insert(words.end(), {"--setenv", name, file});
  }
  if (struct stat kept{}; ::fstat(plan.kept_library->get(), &kept) == 0 && kept.st_nlink == 0) {
    ::lseek(plan.kept_library->get(), 0, SEEK_SET);
    show(*plan.kept_library, plan.library);
  }
  launch.arguments.insert(launch.arguments.begin(), words.begin(), words.end());
  return std::move(options);
}

/// Gives the ruleset, which `launch` names, and fills in `confined` but for its channel.
Result<Descriptor> prepare_landlock(Launch& launch, landlock::Confined& confined, const WorkerPlan& plan,
                                    const WorkerPlan::Landlock& terms, const BrokerEnds& broker) {
  TENON_TRY(scratch, landlock::make_scratch(terms.cache));
  launch.arguments.push_back(scratch);
  launch.environment.insert(launch.environment.begin(), "TMPDIR=" + scratch);
  if (broker.authorities) {
    const std::string file = scratch + "/tenon-authorities.pem";
    TENON_TRY(text, read_all(broker.authorities.get(), "the authorities"));
    TENON_CHECK(replace_file(file, text, {.durable = false}));
    for (const char* name : network::authority_variables)
      launch.environment.insert(launch.environment.begin(), concat(name, '=', file));
  }
  landlock::Sights sights = terms.sights;
  sights.set(scratch, landlock::Sight::write);
  confined.process.own.push_back(scratch);
  confined.process.named_to_read.push_back(scratch);
  confined.view = sights.view();
  confined.network = terms.network;
  confined.broker = broker.link.get();
  if (plan.brokered && plan.brokered->hosts) confined.ports = network::machine_ports(*plan.brokered->hosts);
  TENON_TRY(ruleset, sights.ruleset(terms.network));
  launch.descriptors.push_back(ruleset.get());
  return std::move(ruleset);
}

}  // namespace

Result<WorkerProcess> WorkerProcess::start(const WorkerPlan& plan, int control, int channel) {
  TENON_TRY(lifeline, SocketPair::make(SOCK_SEQPACKET, supervisor_patience));
  TENON_TRY(output, make_pipe());
  ::fcntl(output.reader.get(), F_SETFL, O_NONBLOCK);
  TENON_TRY(gate, plan.gated ? SocketPair::make(SOCK_SEQPACKET, plan.silence) : SocketPair());
  TENON_TRY(broker, attach_to_broker(plan));
  const Descriptor filter(plan.filter.empty() ? -1 : ::open(plan.filter.c_str(), O_RDONLY | O_CLOEXEC));
  if (!filter && !plan.filter.empty())
    return fail(Code::unavailable, system_error("read", plan.filter).message, "Install Tenon again.");
  // A landlocked worker's link to the broker stays with its gate.
  Launch launch{.arguments = {plan.program, concat(plan.memory_mebibytes), concat(plan.busy_seconds),
                              plan.landlock ? "landlocked"
                              : plan.gated  ? "gated"
                                            : "ungated",
                              plan.free_disk_mebibytes ? concat(*plan.free_disk_mebibytes) : "usual",
                              plan.landlock ? "none" : broker.ports},
                .descriptors = {-1, output.writer.get(), output.writer.get(), control, channel,
                                lifeline.far.get(), gate.far.get(), plan.landlock ? -1 : broker.link.get()}};
  if (filter) launch.descriptors.push_back(filter.get());
  if (plan.bubblewrap.empty()) {
    launch.environment = plan.environment;
    launch.folder = plan.start_folder;
  }
  landlock::Confined confined{plan.gated.value_or(host::GatedWorker())};
  const auto ruleset =
      plan.landlock ? prepare_landlock(launch, confined, plan, *plan.landlock, broker) : Descriptor();
  TENON_CHECK(ruleset);
  launch.arguments.insert(launch.arguments.end(), plan.written.begin(), plan.written.end());
  const auto options = plan.bubblewrap.empty() ? Descriptor() : wrap_in_bubblewrap(launch, plan, broker);
  TENON_CHECK(options);
  TENON_TRY(process, Process::start(launch));
  WorkerProcess started;
  started.prefix_ = plan.prefix;
  started.process_ = std::move(process);
  started.lifeline_ = std::move(lifeline.near);
  started.output_ = std::move(output.reader);
  if (!plan.gated) return started;

  gate.far.close();
  confined.process.channel = gate.near.get();
  const auto opened = plan.landlock ? plan.landlock->open_gate(confined) : plan.open_gate(confined.process);
  if (opened) return started;
  gate.near.close();
  started.stop();
  started.reap();
  started.relay_output();
  return fail(started.diagnosis().value_or(opened.error()));
}

void WorkerProcess::stop() const {
  ::shutdown(lifeline_.get(), SHUT_WR);
}

Result<> WorkerProcess::stop_and_confirm() {
  constexpr std::chrono::seconds slowest_start{20};
  stop();
  std::array<pollfd, 1> watched{{{lifeline_.get(), POLLIN}}};
  wait_for_any(watched, Deadline(slowest_start));
  Ending told;
  const bool obeyed = ::recv(lifeline_.get(), &told, sizeof told, MSG_PEEK | MSG_DONTWAIT) == sizeof told &&
                      told.cause == Ending::asked;
  reap();
  if (obeyed) return {};
  const Error ended = ending();
  return fail(diagnosis().value_or(Error{Code::unavailable, concat("it ", ended.message),
                                         "Install Tenon again, in a place where programs may be run."}));
}

void WorkerProcess::relay_output() {
  std::array<char, 65536> buffer;
  const std::scoped_lock lock(*relaying_);
  const auto count = ::read(output_.get(), buffer.data(), buffer.size());
  if (count <= 0) return;
  const std::string_view text(buffer.data(), static_cast<std::size_t>(count));
  last_output_ += text;
  last_output_.erase(0, last_output_.size() - std::min(last_output_.size(), kept_output_bytes));
  if (!last_output_.starts_with("bwrap: ")) std::ignore = write_all(STDERR_FILENO, text, "stderr");
}

std::string WorkerProcess::last_output() const {
  const std::scoped_lock lock(*relaying_);
  return std::string(trim(last_output_));
}

Error WorkerProcess::ending() {
  Ending told;
  if (TEMP_FAILURE_RETRY(::recv(lifeline_.get(), &told, sizeof told, 0)) != sizeof told) told = {};
  relay_output();
  const auto said = last_output();
  const auto last_words = said.empty() ? "" : concat("; it last printed: ", printable(said));
  const char* report = "Report this to the module's author.";
  switch (told.cause) {
    case Ending::signal:
      return {Code::internal,
              concat("crashed with ", signal_words(static_cast<int>(told.number)), last_words), report};
    case Ending::exit:
      return {Code::internal, concat("called exit with status ", told.number, last_words), report};
    case Ending::memory:
      return {Code::unavailable,
              concat("used more than its ", told.number, " MiB of memory, and was stopped"),
              "If it needs more, raise limits.memoryMiB in its manifest, or under modules.limits in the "
              "settings."};
    case Ending::tasks:
      return {Code::unavailable,
              concat("had more than ", told.number, " processes and threads, and was stopped"), report};
    case Ending::busy:
      return {
          Code::timeout,
          concat("used ", told.number,
                 " s of processor time without finishing a call, as in an endless loop, and was stopped"),
          "If the work takes that long, raise limits.busySeconds in its manifest, or under modules.limits in "
          "the settings."};
    case Ending::disk:
      return {
          Code::unavailable, "was about to fill a disk, and was stopped",
          "Make room there. To let it take more, lower minFreeDiskMiB under modules.limits in the settings."};
    case Ending::asked:
      return {Code::internal, "broke off its link to the host, and was stopped", report};
    default:
      return {Code::unavailable, concat("lost its worker", last_words),
              "Run `tenon doctor` if it happens again."};
  }
}

std::optional<Error> WorkerProcess::diagnosis() const {
  const auto said = last_output();
  if (!said.starts_with("bwrap: ")) return std::nullopt;
  if (const auto known = confinement::diagnose(said, prefix_))
    return cannot_confine(known->message, known->hint);
  return Error{Code::unavailable, concat("cannot start its worker: ", said),
               "Check the paths in its permissions, and that Tenon is installed whole."};
}

void WorkerProcess::reap() {
  std::array<pollfd, 1> watched{{{process_.descriptor(), POLLIN}}};
  wait_for_any(watched, Deadline(supervisor_patience));
  process_ = Process();
}

}  // namespace tenon::runtime
