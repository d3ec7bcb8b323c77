// The one road that every call takes:
//   audience and lane -> validate input -> guard hooks -> path rules -> approval -> handler -> result hooks
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "common/thread_pool.hpp"
#include "common/timers.hpp"
#include "kernel/boot/booter.hpp"
#include "kernel/boot/permissions.hpp"
#include "kernel/dispatch/handles.hpp"
#include "kernel/dispatch/routes.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::runtime {

using CallPointer = std::shared_ptr<CallState>;

class Dispatcher;

/// A way to call the host. `table.context` is this struct.
struct Door {
  Dispatcher& dispatcher;
  tenon_host table;
  /// A module's has its instance, and one of the program that runs the host has its caller.
  Running* instance = nullptr;
  std::shared_ptr<const Frame> frame{};
};

/// Who starts a call, and beneath which other.
struct Origin {
  const tenon_host* table = nullptr;
  const Module* module = nullptr;
  CallPointer parent;
  std::shared_ptr<const Frame> frame;
};

/// What an approval is asked for: a descriptor's needsApproval, a guard, or the handler as it runs.
enum class Asker : std::uint8_t { declaration, guard, handler };

/// Whether a rule of the user's asks, and not a default. A guard's question is one unless its details say
/// `"byRule": false`, and any other only where they say `true`.
bool asks_by_rule(const std::optional<Json>& details, Asker asker);

/// Safe to use from any thread. dispatcher.cpp has the road, and confinement.cpp, hooks.cpp, paths.cpp and
/// approval.cpp stages of it.
class Dispatcher {
 public:
  Dispatcher(Registry& registry, Booter& booter, HeldPermissions& permissions, const SettingsView& settings,
             Log& log)
      : registry_(registry), booter_(booter), permissions_(permissions), settings_(settings), log_(log) {}

  /// No agent's tool or verb runs unless `check` passes. Set it before any call.
  void admit_agents_by(std::function<Result<>()> check) { admit_agent_ = std::move(check); }
  /// It must be quick. Set it before any call.
  void before_each_call(std::function<void()> action) { before_call_ = std::move(action); }

  const tenon_host* open_door(const Caller& caller, bool typed);
  const tenon_host* open_door(Running& instance);

  /// Returns once the handler has. The sink is always finished, now or later.
  CallPointer start(Origin origin, const tenon_request& request, const tenon_sink& sink);
  /// A handler's end of its call.
  void finish(const CallPointer& call, tenon_status status, const tenon_payload& outcome);
  void watch_cancellation(CallState& call, void (*notify)(void*), void* context);
  /// Null once its handler has finished it.
  CallPointer find(tenon_call id);

  /// Puts a question to the callers of `call` and of those above it, nearest first.
  Result<Reply> ask(CallState& call, const Json& question);
  Result<host::Approved> approve(CallState& call, const host::Approval& approval,
                                 Asker asker = Asker::handler);
  /// A CallInfo, as JSON.
  std::string info(const CallState& call);

  /// Runs `work` on a thread that nobody joins, since it may never end.
  void detach(std::function<void()> work) { threads_.post(std::move(work)); }

  Result<const Entry*> look_up(std::string_view kind, std::string_view name, std::string_view module,
                               const CallState& call);
  /// Has modules declare what they have put off: all of it, or what may have that name. `parent` may be null.
  Result<> demand(const host::Demand& wanted, const CallPointer& parent, const Viewer& viewer);
  Result<const Route*> route_of(const Entry& entry);
  /// The contribution, booted, of a kind in tenon/contracts/path_rules.hpp. No hook sees a call to it.
  Result<const Entry*> enforcer_of(std::string_view kind);
  /// `parent` may be null.
  Result<Json> call_enforcer(const Entry& entry, const CallPointer& parent, const Json& input);
  /// What a tool or verb gives out, without the known secrets. The payload may then point into `kept`.
  tenon_payload masked(const CallState& call, tenon_payload payload, std::array<std::string, 2>& kept) const;
  Log& log() { return log_; }
  Gates& gates() { return gates_; }
  Handles& handles() { return handles_; }

  // Shutdown, in this order.
  void cancel_all();
  void detach_from(const Running& instance);
  void end_calls_into(const Module& module);
  bool wait_for_threads(Clock::time_point until) { return threads_.wait_until_idle(until); }

 private:
  const tenon_host* add_door(Door door);
  static void follow_parent(CallState& call);
  void enrol(const CallPointer& call);
  static CallPointer open_call(Origin& origin, const tenon_sink& sink, const tenon_source* stream);
  Result<> address(CallState& call, const Module* maker, const tenon_request& request);
  /// Narrows a call beneath a confined module to its permissions, or refuses it.
  Result<> confine(CallState& call, const Module& maker);
  /// Each gives the input for the handler, or nothing where that is the caller's own.
  Result<std::string> admit(const CallPointer& call, std::string_view input);
  Result<std::string> judge_paths(const CallPointer& call, const Route& route);
  /// `input` replaces that of the request, unless it is empty.
  Result<> invoke(const CallPointer& call, const tenon_request& request, std::string_view input = {});
  void finish(const CallPointer& call, const Error& error);
  void conclude(const CallPointer& call, tenon_status status, const tenon_payload& outcome);
  /// Ends a call for its caller, though its handler has not.
  void give_up(const CallPointer& call);
  void give_up_after_grace(const CallPointer& call);
  std::vector<CallPointer> open_calls();

  Result<Verdict> run_guards(const CallPointer& call, const Route& route);
  /// A replacement for the outcome, if there is one.
  std::optional<Result<Json>> run_result_hooks(const CallPointer& call, tenon_status status,
                                               std::string_view outcome);
  Result<Json> run_hook(const Hook& hook, const CallPointer& call, const HookedCall& input);

  Registry& registry_;
  Booter& booter_;
  HeldPermissions& permissions_;
  const SettingsView& settings_;
  Log& log_;
  std::function<Result<>()> admit_agent_ = [] { return Result<>(); };
  std::function<void()> before_call_ = [] {};
  Routes routes_;
  Gates gates_;
  Handles handles_{gates_};

  std::mutex mutex_;
  boost::unordered_flat_map<tenon_call, CallPointer> calls_;
  tenon_call last_id_ = 0;
  std::deque<Door> doors_;
  std::string trace_prefix_;

  /// For work that may never return, such as a hook.
  ThreadPool threads_{{.detached = true}};
  Timers timers_;  // Last, so that its thread stops first.
};

}  // namespace tenon::runtime
