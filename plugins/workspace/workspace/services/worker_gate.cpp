// Puts a confined module's worker behind a gate, so that the path rules bind its own reads and writes.
#include <list>

#include "common/descriptor_passing.hpp"
#include "disk/paths.hpp"
#include "gate/gate.hpp"
#include "secrets/secret.hpp"
#include "services/services.hpp"
#include "sessions.hpp"
#include "tenon/contracts/path_rules.hpp"

namespace tenon::workspace {
namespace {

static_assert(host::worker_empty_folder == empty_folder);

/// The project's rules, over the worker's mounts in place of an agent's.
Result<Layout> layout_for(const host::GatedWorker& worker, Layout layout) {
  // A file that is an area of its own counts as opened, so a link must not make it one.
  for (const auto* mounts : {&worker.other_mounts, &worker.writable}) {
    for (const auto& path : *mounts) {
      if (has(worker.named_to_read, path) || !secret_at(layout, path)) continue;
      return fail(
          Code::forbidden,
          concat("a link leads one of its permissions to ", layout.shown(path), ", which holds secrets"),
          "Remove the link, or name that file in its manifest.");
    }
  }
  for (const auto& path : worker.named_to_read) {
    const bool apart =
        !lies_in(path, layout.root) && !lies_in(layout.root, path) && !lies_in(layout.home, path);
    if ((apart && has(worker.own, path)) || !stamp_of(path).value_or(Stamp()).is_folder()) {
      layout.openings.push_back(Rule::exact(path, {Access::writable}));
    } else if (apart) {
      // It may hold the credentials that the module was installed to use.
      layout.open_folders.push_back(path);
    }
  }
  layout.areas.clear();
  // Of two with one path, the first counts.
  for (const auto& path : worker.other_mounts) layout.areas.push_back({path, path, {Access::read_only}});
  for (const auto& path : worker.writable) layout.areas.push_back({path, path, {Access::writable}});
  return layout;
}

/// Invalid if the worker has ended first.
Descriptor trade_filter_for_listener(int channel, const std::vector<std::uint32_t>& filter) {
  const auto bytes = std::as_bytes(std::span(filter));
  if (::send(channel, bytes.data(), bytes.size(), MSG_NOSIGNAL) < 0) return {};
  char word = 0;
  Descriptor listener;
  receive_with_descriptor(channel, {&word, 1}, listener);
  return listener;
}

/// A gate for as long as one worker runs.
class WorkerGate {
 public:
  WorkerGate(const Instance& instance, Layout layout, GateTerms terms, Descriptor channel,
             Descriptor listener)
      : instance_(instance),
        module_(terms.sandbox),
        project_{std::move(layout)},
        channel_(std::move(channel)),
        gate_(std::in_place, project_, nullptr, std::move(terms), std::move(listener), Descriptor()),
        thread_([this](const std::stop_token& stop) { tend(stop); }) {}

  bool has_ended() const { return ended_; }
  const std::string& module() const { return module_; }

  /// See Gate::keep_with().
  void keep_with(std::shared_ptr<Keeper> keeper, bool shared) {
    const std::scoped_lock own(mutex_);
    if (gate_) gate_->keep_with(std::move(keeper), shared);
  }

 private:
  /// A worker has no commands, so each second counts as one: the rules follow the disk, and refusals are
  /// told.
  void tend(const std::stop_token& stop) {
    const Wakeup stopped;
    const std::stop_callback wakes(stop, [&] { stopped.raise(); });
    for (bool last = false; !last;) {
      std::array<pollfd, 2> watched{{{channel_.get(), 0}, {stopped.descriptor(), POLLIN}}};
      last = wait_for_any(watched, Deadline(std::chrono::seconds(1)));
      std::unique_lock own(mutex_);
      const auto refusals = gate_->end_command(false);
      last ? gate_.reset() : gate_->begin_command();
      own.unlock();
      for (const Reversal& refusal : refusals)
        instance_.log_warning("module '", module_, "' was refused: ", printable(refusal.message), ". ",
                              refusal.hint);
    }
    channel_.close();
    ended_ = true;
  }

  const Instance& instance_;
  const std::string module_;
  Project project_;
  Descriptor channel_;
  std::mutex mutex_;
  std::optional<Gate> gate_;
  std::atomic<bool> ended_ = false;
  std::jthread thread_;
};

/// The workers' gates, and the calls whose sessions keep what the workers change.
class WorkerGates {
 public:
  struct OpenCall {
    std::string module;
    /// Null where its session keeps nothing.
    std::shared_ptr<Keeper> keeper;
  };
  using Place = std::list<OpenCall>::iterator;

  void add(const Instance& instance, Layout layout, GateTerms terms, Descriptor channel,
           Descriptor listener) {
    const std::scoped_lock own(mutex_);
    gates_.remove_if(std::mem_fn(&WorkerGate::has_ended));
    assign_keeper(gates_
                      .emplace_back(instance, std::move(layout), std::move(terms), std::move(channel),
                                    std::move(listener))
                      .module());
  }

  Place begin_call(OpenCall call) {
    const std::scoped_lock own(mutex_);
    const auto place = calls_.insert(calls_.end(), std::move(call));
    assign_keeper(place->module);
    return place;
  }

  void end_call(Place place) {
    const std::scoped_lock own(mutex_);
    const std::string module = place->module;
    calls_.erase(place);
    assign_keeper(module);
  }

 private:
  /// Nothing tells which of several calls a change is for, so the earliest session that keeps any gets it.
  void assign_keeper(const std::string& module) {
    std::shared_ptr<Keeper> earliest;
    std::set<const Keeper*> all;
    for (const OpenCall& call : calls_) {
      if (call.module != module) continue;
      if (!earliest) earliest = call.keeper;
      all.insert(call.keeper.get());
    }
    for (WorkerGate& gate : gates_) {
      if (gate.module() == module) gate.keep_with(earliest, all.size() > 1);
    }
  }

  std::mutex mutex_;
  std::list<OpenCall> calls_;
  std::list<WorkerGate> gates_;
};

/// What another module starts is no worker, and so writes nobody's `verb_only` paths.
Result<> put_behind_gate(const host::GatedWorker& worker, std::shared_ptr<const Landlocked> landlocked,
                         Call& call) {
  if (worker.process != ::getpid() || (call.info().from && !landlocked))
    return fail(Code::forbidden, "only the host puts a worker behind a gate", "Use sandbox.run.");
  // Not the sessions' layout: a module that adds rules as it boots may be the one that is booting, and they
  // would then be without its rules for good.
  TENON_TRY(loaded, Layout::load(call));
  TENON_TRY(layout, layout_for(worker, std::move(loaded)));
  GateTerms terms{.sandbox = worker.module,
                  .unlock = call.info().from ? Owners() : Owners{worker.module},
                  .writable = !worker.writable.empty(),
                  .hides = true,
                  .named = NamedPaths{worker.named_to_read, worker.named_to_write},
                  .landlocked = std::move(landlocked)};
  // The owner of git's rules is a name like any other, which a stranger's module could take.
  std::erase(terms.unlock, git_owner);
  Descriptor channel(::fcntl(worker.channel, F_DUPFD_CLOEXEC, 0));
  Descriptor listener = trade_filter_for_listener(channel.get(), gate_filter(terms.hides, true));
  if (!listener) {
    return fail(
        Code::unavailable, "its worker gave no seccomp listener",
        "Do not start Tenon beneath a program that has taken the one listener that a process can have.");
  }
  call.state<WorkerGates>().add(call.instance(), std::move(layout), std::move(terms), std::move(channel),
                                std::move(listener));
  return {};
}

Result<> attend_worker(const host::GatedWorker& worker, Call& call) {
  return put_behind_gate(worker, nullptr, call);
}

Result<> attend_landlocked(const landlock::Confined& confined, Call& call) {
  host::GatedWorker process = confined.process;
  // They are the machine's own, so the gate writes nothing there, whatever folder above may be written.
  process.other_mounts.insert(process.other_mounts.end(), {"/dev", "/proc"});
  return put_behind_gate(process, std::make_shared<Landlocked>(confined), call);
}

Result<> follow_call(const host::CalledWorker& worker, Call& call) {
  if (call.info().from)
    return fail(Code::forbidden, "only the host tells of a call to a worker",
                "Call the worker's module itself.");
  std::shared_ptr<Keeper> keeper;
  if (!member(call.info().context, context_key).is_null()) {
    TENON_TRY(current, Sessions::of(call));
    keeper = current->keeper();
  }
  auto& gates = call.state<WorkerGates>();
  const auto place =
      std::make_shared<WorkerGates::Place>(gates.begin_call({worker.module, std::move(keeper)}));
  TENON_CHECK(call.hold(place, {.for_caller = true},
                        [&gates, place](bool /*succeeded*/) { gates.end_call(*place); }));
  return {};
}

}  // namespace

void add_worker_gate(Module& module) {
  module.state<WorkerGates>();
  module.contribute(std::string(host::worker_gate_kind), "gate", attend_worker);
  module.contribute(std::string(landlock::worker_gate_kind), "gate", attend_landlocked);
  module.service(landlock::attend, attend_landlocked);
  module.contribute(std::string(host::worker_call_kind), "gate", follow_call);
}

}  // namespace tenon::workspace
