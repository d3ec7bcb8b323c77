#include "kernel/dispatch/dispatcher.hpp"

#include "kernel/dispatch/host_table.hpp"
#include "kernel/dispatch/rights.hpp"
#include "tenon/support/content.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

constexpr int max_call_depth = 64;

/// A result that is no JSON or breaks its own schema is the module's fault, and must not reach a caller.
Result<> check_result(const CallState& call, std::string_view json) {
  const Route* route = call.entry->route;
  if (!route->output && call.entry->module->confined && !json.empty() &&
      !parse_json(json, "result", {.duplicate_keys = true})) {
    return fail(Code::internal,
                concat("module '", call.entry->module->name, "' gave a result that is no JSON"),
                "Report this to its author.");
  }
  if (!route->output) return {};
  auto checked =
      parse_json(json.empty() ? "null" : json, "result").and_then([&](const Json& result) -> Result<> {
        const Json& structure = is_content(result) ? member(result, "structuredContent") : result;
        if (route->output->accepts(structure) || route->output->accepts(result)) return {};
        return fail(schema::to_error(route->output->check(structure), "result"));
      });
  if (checked) return {};
  return fail(Code::internal, concat(call.label(), " broke its output schema: ", checked.error().message),
              concat("Report this to the author of module '", call.entry->module->name, "'."));
}

}  // namespace

const tenon_host* Dispatcher::open_door(const Caller& caller, bool typed) {
  auto frame = std::make_shared<Frame>(Frame{.caller = caller, .typed = typed});
  return add_door({*this, door_table(), nullptr, std::move(frame)});
}

const tenon_host* Dispatcher::open_door(Running& instance) {
  return add_door({*this, host_table(), &instance});
}

const tenon_host* Dispatcher::add_door(Door door) {
  const std::scoped_lock lock(mutex_);
  Door& kept = doors_.emplace_back(std::move(door));
  kept.table.context = &kept;
  return &kept.table;
}

CallPointer Dispatcher::start(Origin origin, const tenon_request& request, const tenon_sink& sink) {
  const auto call = open_call(origin, sink, request.stream);
  Result<> started;
  try {
    before_call_();
    started = address(*call, origin.module, request);
    enrol(call);
    call->outlet.announce(call->id);
    if (started) {
      started = admit(call, detail::from_abi(request.input.json)).and_then([&](const std::string& input) {
        return invoke(call, request, input);
      });
    }
  } catch (...) {
    started = fail(current_error());
  }
  if (!started) finish(call, started.error());
  return call;
}

CallPointer Dispatcher::open_call(Origin& origin, const tenon_sink& sink, const tenon_source* stream) {
  auto call = std::make_shared<CallState>(sink, stream);
  call->maker = origin.table;
  call->from = origin.module;
  call->frame = std::move(origin.frame);
  call->parent = std::move(origin.parent);
  if (call->parent) call->depth = call->parent->depth + 1;
  return call;
}

void Dispatcher::follow_parent(CallState& call) {
  call.deadline = std::min(call.deadline, call.parent->deadline);
  const auto& followed = call.parent->ended.stop_possible() ? call.parent->ended : call.parent->stop;
  call.follows_parent.emplace(followed.get_token(), [stop = call.stop] {
    // The copy outlives this callback, which the stop may destroy.
    std::stop_source(stop).request_stop();
  });
}

void Dispatcher::enrol(const CallPointer& call) {
  const std::scoped_lock lock(mutex_);
  calls_.emplace(call->id = ++last_id_, call);
}

Result<> Dispatcher::demand(const host::Demand& wanted, const CallPointer& parent, const Viewer& viewer) {
  for (const Entry* it : registry_.usable(host::demand_kind, {})) {
    if (viewer.is_offered(*it, "tool")) TENON_CHECK(call_enforcer(*it, parent, encode(wanted)));
  }
  return {};
}

Result<const Entry*> Dispatcher::look_up(std::string_view kind, std::string_view name,
                                         std::string_view module, const CallState& call) {
  if (const Entry* entry = registry_.find(kind, name, module)) return entry;
  if (booter_.boot_dynamic(kind)) TENON_CHECK(demand({std::string(name)}, call.parent, call.frame->viewer()));
  if (const Entry* entry = registry_.find(kind, name, module)) return entry;
  std::vector<std::string_view> names;
  for (const Entry* known : registry_.usable(kind, call.frame->viewer())) names.push_back(known->name);
  return fail(Code::not_found, concat("no ", kind, " is named '", name, "'"),
              did_you_mean(name, names,
                           kind == "tool" ? "`tenon tool list` shows the tools."
                                          : "`tenon module list` shows what is installed."));
}

namespace {

/// Null without options.
Result<std::shared_ptr<const Derivation>> derive(const CallState& call, const Module* maker,
                                                 std::string_view text) {
  if (text.empty()) return nullptr;
  if (call.parent) {
    const std::scoped_lock lock(call.parent->derivation_mutex);
    const auto& last = call.parent->last_derivation;
    if (last && last->text == text && last->maker == maker && last->from == call.frame) return last;
  }
  TENON_TRY(options, parse_json(text, "options").and_then(decode<CallOptions>));
  auto frame = call.frame;
  if (options.caller || options.context) {
    TENON_TRY(narrowed, derive_frame(*frame, options, maker));
    frame = std::make_shared<Frame>(std::move(narrowed));
  }
  auto made = std::make_shared<const Derivation>(
      Derivation{std::string(text), maker, call.frame, std::move(options), std::move(frame)});
  if (call.parent) {
    const std::scoped_lock lock(call.parent->derivation_mutex);
    call.parent->last_derivation = made;
  }
  return made;
}

}  // namespace

Result<> Dispatcher::address(CallState& call, const Module* maker, const tenon_request& request) {
  TENON_TRY(derived, derive(call, maker, detail::from_abi(request.options)));
  const CallOptions none;
  const CallOptions& options = derived ? derived->options : none;
  if (derived) call.frame = derived->frame;
  if (call.parent) follow_parent(call);
  if (options.timeout_ms) {
    call.deadline = std::min(call.deadline, Clock::now() + std::chrono::milliseconds(*options.timeout_ms));
  }
  TENON_TRY(entry, look_up(detail::from_abi(request.kind), detail::from_abi(request.name),
                           options.module ? *options.module : std::string_view(), call));
  call.entry = entry;
  if (!entry->module->usable()) return fail(entry->module->unavailable());
  if (call.depth >= max_call_depth) {
    return fail(Code::conflict, concat("calls are nested ", max_call_depth, " deep at ", call.label()),
                "Look for calls that call each other without end.");
  }
  if (!entry->contribution->handler) {
    return fail(Code::validation, concat("the ", call.label(), " is plain data"),
                "Read its descriptor instead.");
  }
  TENON_CHECK(check_rights(*entry, call.frame->caller, maker));
  if (call.frame->caller.audience != Audience::staff && (entry->kind() == "tool" || entry->kind() == "verb"))
    TENON_CHECK(admit_agent_());
  return maker != nullptr ? confine(call, *maker) : Result<>();
}

Result<std::string> Dispatcher::admit(const CallPointer& call, std::string_view input) {
  if (call->deadline != (call->parent ? call->parent->deadline : Clock::time_point::max())) {
    timers_.add({call->deadline, call->id}, [stop = call->stop]() mutable { stop.request_stop(); });
  }
  TENON_TRY(route, route_of(*call->entry));
  if (route->drains) call->ended = std::stop_source();
  TENON_TRY(parsed, parse_json(input.empty() ? "{}" : input));
  call->input = std::move(parsed);
  if (route->input && !route->input->accepts(call->input)) {
    return fail(
        schema::to_error(route->input->check(call->input), concat("invalid input for ", call->label())));
  }
  const Verdict& listed = route->listed;
  if (listed.decision == Decision::deny) return fail(Code::forbidden, listed.reason, listed.hint);
  if (route->guards.empty() && route->result_hooks.empty() && !route->needs_approval &&
      listed.decision != Decision::ask)
    return judge_paths(call, *route);

  TENON_TRY(verdict, run_guards(call, *route));
  if (verdict.decision == Decision::deny) {
    return fail(code_named(verdict.code.value_or("forbidden")), verdict.reason, verdict.hint);
  }
  TENON_TRY(judged, judge_paths(call, *route));
  const Json& declared = member(route->descriptor, "approvalDetails");
  if (listed.decision == Decision::ask &&
      (verdict.decision != Decision::ask || !asks_by_rule(verdict.details, Asker::guard)))
    verdict = listed;
  if (verdict.decision == Decision::ask) {
    TENON_CHECK(approve(*call, {verdict.reason, verdict.details}, Asker::guard));
  } else if (route->needs_approval && verdict.decision != Decision::allow) {
    TENON_CHECK(approve(*call, {.details = declared.is_object() ? std::optional(declared) : std::nullopt},
                        Asker::declaration));
  }
  return std::move(judged);
}

Result<> Dispatcher::invoke(const CallPointer& call, const tenon_request& request, std::string_view input) {
  const Entry& entry = *call->entry;
  TENON_CHECK(booter_.boot(*entry.module));
  if (call->should_stop()) return fail(call->why_stopped());
  if (log_.shows(TENON_LOG_DEBUG))
    log_.write(TENON_LOG_DEBUG, entry.module->name, concat("handles the ", call->label()));
  Running& running = *entry.module->running;
  TENON_CHECK(gates_.enter(running, *call));
  tenon_request handed{sizeof(tenon_request), request.flags, detail::to_abi(entry.kind()),
                       detail::to_abi(entry.contribution->name), request.input};
  if (!input.empty()) handed.input.json = detail::to_abi(input);
  std::optional<StopCallback> unblocks_reader;
  if (request.stream != nullptr) {
    unblocks_reader.emplace(call->stop.get_token(), [call] { call->outlet.close_input(); });
  }
  running.table->invoke(running.instance, call->id, &handed);
  unblocks_reader.reset();
  if (!call->concluded) give_up_after_grace(call);
  gates_.leave(running, *call);
  return {};
}

void Dispatcher::give_up(const CallPointer& call) {
  detail::send_outcome(fail(call->why_stopped()), [&](tenon_status status, const tenon_payload* error) {
    conclude(call, status, *error);
  });
}

void Dispatcher::give_up_after_grace(const CallPointer& call) {
  auto watch = std::make_unique<StopCallback>(call->stop.get_token(), [this, weak = std::weak_ptr(call)] {
    const auto stopped = weak.lock();
    if (!stopped || stopped->concluded) return;
    stopped->outlet.close_input();
    timers_.add({Clock::now() + grace_period, stopped->id}, [this, weak] {
      const auto ignored = weak.lock();
      if (!ignored || ignored->concluded) return;
      // Result hooks and releases may block, which the timers' thread must not.
      detach([this, ignored] { give_up(ignored); });
    });
  });
  const std::scoped_lock lock(call->mutex);
  if (!call->finished) call->gives_up.swap(watch);
}

void Dispatcher::watch_cancellation(CallState& call, void (*notify)(void*), void* context) {
  // Making a callback may run it and destroying one may wait for it, so neither happens under the lock.
  std::unique_ptr<StopCallback> watch;
  if (notify != nullptr)
    watch = std::make_unique<StopCallback>(call.stop.get_token(), [=] { notify(context); });
  const std::scoped_lock lock(call.mutex);
  if (!call.finished) call.on_cancel.swap(watch);
}

void Dispatcher::finish(const CallPointer& call, const Error& error) {
  detail::send_outcome(fail(error),
                       [&](tenon_status status, const tenon_payload* it) { finish(call, status, *it); });
}

void Dispatcher::finish(const CallPointer& call, tenon_status status, const tenon_payload& outcome) {
  {
    std::unique_ptr<StopCallback> on_cancel;
    std::unique_ptr<StopCallback> gives_up;
    const std::scoped_lock lock(call->mutex);
    if (std::exchange(call->finished, true)) return;
    on_cancel.swap(call->on_cancel);
    gives_up.swap(call->gives_up);
  }
  {
    const std::scoped_lock lock(mutex_);
    calls_.erase(call->id);
  }
  conclude(call, status < 0 ? TENON_ERROR : std::min(status, 255), outcome);
}

tenon_payload Dispatcher::masked(const CallState& call, tenon_payload payload,
                                 std::array<std::string, 2>& kept) const {
  if (!log_.secrets.any() || call.entry == nullptr ||
      (call.entry->kind() != "tool" && call.entry->kind() != "verb"))
    return payload;
  payload.json = detail::to_abi(kept[0] = log_.secrets.hidden_in_json(detail::from_abi(payload.json)));
  // A person's raw output is their own data, such as a stored file, and must stay whole.
  const Route* route = call.entry->route;
  if (call.frame->caller.audience != Audience::staff || route == nullptr ||
      text_of(route->descriptor, "output") != "raw")
    payload.bytes = detail::to_abi(kept[1] = log_.secrets.hidden_in(detail::from_abi(payload.bytes)));
  return payload;
}

void Dispatcher::conclude(const CallPointer& call, tenon_status status, const tenon_payload& outcome) {
  if (call->concluded.exchange(true)) return;
  std::array<std::string, 2> kept;
  tenon_payload payload{};
  std::string replaced;
  const auto replace = [&](const Result<Json>& with) {
    replaced = dump(with ? *with : error_to_json(with.error()));
    payload = {detail::to_abi(replaced)};
    if (!with) status = TENON_ERROR;
  };
  // A module has called this, and no exception may cross the ABI.
  try {
    payload = masked(*call, outcome, kept);
    if (status == TENON_OK) {
      if (const auto checked = check_result(*call, detail::from_abi(payload.json)); !checked)
        replace(fail(checked.error()));
    }
    if (!call->result_hooks.empty()) {
      if (const auto amended = run_result_hooks(call, status, detail::from_abi(payload.json)))
        replace(*amended);
    }
  } catch (...) {
    replace(fail(current_error()));
  }
  if (call->deadline != Clock::time_point::max()) timers_.remove({call->deadline, call->id});
  call->stop.request_stop();  // Nothing that was started beneath it goes on.
  call->ended.request_stop();
  handles_.let_go(*call, status);
  call->outlet.deliver(status, payload);
}

CallPointer Dispatcher::find(tenon_call id) {
  const std::scoped_lock lock(mutex_);
  const auto found = calls_.find(id);
  return found == calls_.end() ? nullptr : found->second;
}

Result<const Route*> Dispatcher::route_of(const Entry& entry) {
  return routes_.of(registry_, settings_, entry);
}

std::string Dispatcher::info(const CallState& call) {
  // Spelt out, since most of the text is the same for a whole chain of calls.
  static_assert(std::tuple_size_v<decltype(CallInfo::fields)> == 6, "write the new field below");
  const Frame& frame = *call.frame;
  const std::string& shared = frame.described.get([&] {
    return concat(R"({"caller":)", dump(encode(frame.caller)), R"(,"context":)", dump(frame.context));
  });
  const std::string from = call.from != nullptr ? concat(R"(,"from":)", dump(call.from->name)) : "";
  std::string remaining;
  if (call.deadline != Clock::time_point::max()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(call.deadline - Clock::now());
    remaining = concat(R"(,"remainingMs":)", std::max<std::int64_t>(0, left.count()));
  }
  const CallState* root = &call;
  // Each request to a server is a trace of its own.
  while (root->parent && !root->parent->ended.stop_possible()) root = root->parent.get();
  const auto number = concat(root->id);
  const std::scoped_lock lock(mutex_);
  if (trace_prefix_.empty()) trace_prefix_ = random_token();
  return concat(shared, from, R"(,"fromConfined":)",
                call.from != nullptr && call.from->confined ? "true" : "false", remaining, R"(,"traceId":")",
                trace_prefix_, std::string(16 - number.size(), '0'), number, "\"}");
}

std::vector<CallPointer> Dispatcher::open_calls() {
  std::vector<CallPointer> open;
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, call] : calls_) open.push_back(call);
  return open;
}

void Dispatcher::cancel_all() {
  for (const auto& call : open_calls()) call->stop.request_stop();
}

void Dispatcher::detach_from(const Running& instance) {
  handles_.release_all(instance);
  // Its sinks must be finished while it is still there to receive that.
  for (const auto& call : open_calls()) {
    if (call->maker == instance.host && call->entry != nullptr) give_up(call);
  }
}

void Dispatcher::end_calls_into(const Module& module) {
  for (const auto& call : open_calls()) {
    if (call->entry != nullptr && call->entry->module == &module) finish(call, call->why_stopped());
  }
}

}  // namespace tenon::runtime
