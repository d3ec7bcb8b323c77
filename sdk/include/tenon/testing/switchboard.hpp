// The test host's side of the ABI.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "tenon/request.hpp"

namespace tenon::testing::detail {

class Switchboard {
 public:
  Switchboard(const Caller& caller, Json context) : caller_(encode(caller)), context_(std::move(context)) {
    fill_in_calls();
    fill_in_handles();
  }
  Switchboard(const Switchboard&) = delete;
  Switchboard& operator=(const Switchboard&) = delete;

  ~Switchboard() {
    for (const auto& call : open_calls()) cancel(call->id);
    while (!handles_.empty()) release_handles(handles_.rbegin()->second.owner, TENON_ERROR);
    for (auto left = instances_.size(); left > 0; --left) {
      const Target& newest = instances_[left - 1];
      if (newest.destroy != nullptr) newest.destroy(newest.instance);
    }
    for (const auto& call : open_calls()) refuse(call->id, {Code::cancelled, "the host shut down"});
    for (auto& timer : timers_) timer.join();
  }

  const tenon_host* door() const { return &table_; }

  /// Runs `create(host, sink)`, and routes to the instance what it offers.
  template <class Create>
  void boot(const std::string& name, const Json& description, decltype(tenon_module::invoke) invoke,
            decltype(tenon_module::destroy) destroy, Create&& create) {
    add_descriptors(name, member(description, "contributions"));
    Result<Reply> created = fail(Code::internal, "it gave no answer");
    const tenon_sink sink = tenon::detail::sink_into(created);
    void* instance = create(&doors_.emplace_back(Door{table_, name}), &sink);
    if (!created) throw std::runtime_error(concat("the module did not boot: ", created.error().message));
    add_descriptors(name, member(created->json, "contributions"));
    const std::scoped_lock lock(mutex_);
    const Target& target = instances_.emplace_back(Target{instance, invoke, destroy});
    for (const Json& it : descriptors_) {
      if (is_true(it, "handler") && text_of(it, "module") == name)
        routes_[concat(text_of(it, "kind"), ' ', text_of(it, "name"))] = &target;
    }
  }

  void add_descriptors(const std::string& module, const Json& list) {
    const std::scoped_lock lock(mutex_);
    for (const Json& it : list) descriptors_.emplace_back(it)["module"] = module;
  }

  /// Each with its "module".
  std::vector<Json> descriptors_of(std::string_view kind) const {
    const std::scoped_lock lock(mutex_);
    std::vector<Json> found = descriptors_;
    std::erase_if(found, [&](const Json& it) { return text_of(it, "kind") != kind; });
    return found;
  }

  tenon_call open_outer_call() { return open(0, {}, nullptr)->id; }

  void finish(tenon_call id, tenon_status status, const tenon_payload& outcome) {
    const auto call = find(id);
    if (!call || call->finished.exchange(true)) return;
    watch(*call, nullptr, nullptr);
    cancel(id);
    release_handles(id, status);
    {
      const std::scoped_lock one_at_a_time(call->output);
      if (call->sink.finish != nullptr) call->sink.finish(call->sink.context, status, &outcome);
    }
    const std::scoped_lock lock(mutex_);
    calls_.erase(id);
    call_ended_.notify_all();
  }

  std::vector<std::string> logged() const {
    const std::scoped_lock lock(mutex_);
    return logged_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Table = const tenon_host*;

  /// A module's own table, which tells who makes a call.
  struct Door : tenon_host {
    std::string name;
  };

  struct Target {
    void* instance;
    decltype(tenon_module::invoke) invoke;
    decltype(tenon_module::destroy) destroy;
  };

  struct OpenCall {
    tenon_call id = 0;
    std::shared_ptr<OpenCall> parent;
    tenon_sink sink{};
    tenon_source source{};
    Json info;
    std::optional<Clock::time_point> deadline;
    std::atomic<bool> cancelled = false;
    std::atomic<bool> input_closed = false;
    std::atomic<bool> finished = false;
    std::recursive_mutex output;
    std::recursive_mutex watching;
    void (*notify)(void*) = nullptr;
    void* notify_context = nullptr;

    bool is_within(tenon_call other) const { return id == other || (parent && parent->is_within(other)); }
    void close_input() {
      if (source.close != nullptr && !input_closed.exchange(true)) source.close(source.context);
    }
  };

  struct OpenHandle {
    tenon_call owner;
    void* object;
    void (*release)(void*, tenon_status);
  };

  static Switchboard& of(Table host) { return *static_cast<Switchboard*>(host->context); }

  std::shared_ptr<OpenCall> find(tenon_call id) const {
    const std::scoped_lock lock(mutex_);
    const auto found = calls_.find(id);
    return found == calls_.end() ? nullptr : found->second;
  }

  std::vector<std::shared_ptr<OpenCall>> open_calls() const {
    std::vector<std::shared_ptr<OpenCall>> all;
    const std::scoped_lock lock(mutex_);
    all.reserve(calls_.size());
    for (const auto& [id, call] : calls_) all.push_back(call);
    return all;
  }

  std::shared_ptr<OpenCall> open(tenon_call parent, const Json& options, const tenon_sink* sink,
                                 const tenon_source* source = nullptr) {
    auto call = std::make_shared<OpenCall>();
    if (sink != nullptr) call->sink = *sink;
    if (source != nullptr) call->source = *source;
    call->parent = find(parent);
    call->info = call->parent
                     ? call->parent->info
                     : Json{{"caller", caller_}, {"context", context_}, {"traceId", std::string(32, '1')}};
    for (const char* key : {"caller", "context"}) {
      if (options.contains(key)) call->info[key].merge_patch(options[key]);
    }
    if (call->parent) call->deadline = call->parent->deadline;
    const std::scoped_lock lock(mutex_);
    call->cancelled = call->parent ? call->parent->cancelled.load() : parent != 0;
    calls_.emplace(call->id = ++last_number_, call);
    if (options.contains("timeoutMs")) {
      const auto end = Clock::now() + std::chrono::milliseconds(options["timeoutMs"].get<std::int64_t>());
      call->deadline = std::min(end, call->deadline.value_or(end));
      timers_.emplace_back([this, end, id = call->id] {
        std::unique_lock waiting(mutex_);
        if (call_ended_.wait_until(waiting, end, [&] { return !calls_.contains(id); })) return;
        waiting.unlock();
        cancel(id);
      });
    }
    return call;
  }

  tenon_call start(Table from, tenon_call parent, const tenon_request& request, const tenon_sink& sink) {
    using tenon::detail::from_abi;
    const auto call =
        open(parent, parse_json(from_abi(request.options)).value_or(Json()), &sink, request.stream);
    if (from != &table_) call->info["from"] = static_cast<const Door*>(from)->name;
    if (sink.started != nullptr) sink.started(sink.context, call->id);
    std::unique_lock lock(mutex_);
    const auto route = routes_.find(concat(from_abi(request.kind), ' ', from_abi(request.name)));
    const Target* target = route == routes_.end() ? nullptr : route->second;
    lock.unlock();
    if (target == nullptr) {
      refuse(call->id, {Code::not_found,
                        concat("no ", from_abi(request.kind), " is named '", from_abi(request.name), "'"),
                        "Check the name, declare it in Setup::fakes, or add its module to Setup::modules."});
    } else {
      const tenon_request handed{
          sizeof(tenon_request), request.flags, request.kind, request.name, request.input, {}, nullptr};
      target->invoke(target->instance, call->id, &handed);
    }
    return call->id;
  }

  void refuse(tenon_call id, const Error& error) {
    tenon::detail::send_outcome(fail(error), [&](tenon_status status, const tenon_payload* payload) {
      finish(id, status, *payload);
    });
  }

  /// And all beneath it.
  void cancel(tenon_call id) {
    for (const auto& call : open_calls()) {
      if (!call->is_within(id)) continue;
      call->cancelled = true;
      call->close_input();
      const std::scoped_lock lock(call->watching);
      if (const auto notify = std::exchange(call->notify, nullptr)) notify(call->notify_context);
    }
  }

  static void watch(OpenCall& call, void (*notify)(void*), void* context) {
    const std::scoped_lock lock(call.watching);
    call.notify = call.cancelled ? nullptr : notify;
    call.notify_context = context;
    if (call.notify == nullptr && notify != nullptr) notify(context);
  }

  void release_handles(tenon_call owner, tenon_status status) {
    std::vector<OpenHandle> owned;
    std::unique_lock lock(mutex_);
    std::erase_if(handles_, [&](const auto& entry) {
      if (entry.second.owner == owner) owned.insert(owned.begin(), entry.second);
      return entry.second.owner == owner;
    });
    lock.unlock();
    for (const auto& handle : owned) {
      if (handle.release != nullptr) handle.release(handle.object, status);
    }
  }

  void* find_handle(tenon_call id, tenon_handle handle, bool take) {
    const auto call = find(id);
    const std::scoped_lock lock(mutex_);
    const auto found = handles_.find(handle);
    if (!call || found == handles_.end() || !call->is_within(found->second.owner)) return nullptr;
    void* object = found->second.object;
    if (take) handles_.erase(found);
    return object;
  }

  void fill_in_calls() {
    table_.size = sizeof(tenon_host);
    table_.abi_level = TENON_ABI_LEVEL;
    table_.context = this;
    table_.log = [](Table host, std::uint32_t /*level*/, tenon_bytes text) {
      const std::scoped_lock lock(of(host).mutex_);
      of(host).logged_.emplace_back(tenon::detail::from_abi(text));
    };
    table_.finish = [](Table host, tenon_call id, tenon_status status, const tenon_payload* outcome) {
      of(host).finish(id, status, outcome == nullptr ? tenon_payload{} : *outcome);
    };
    table_.emit = [](Table host, tenon_call id, const tenon_payload* event) {
      const auto call = of(host).find(id);
      if (!call || call->sink.event == nullptr) return;
      const std::scoped_lock one_at_a_time(call->output);
      if (!call->finished) call->sink.event(call->sink.context, event);
    };
    table_.info = [](Table host, tenon_call id, const tenon_sink* out) {
      const auto call = of(host).find(id);
      if (!call) return tenon::detail::finish_sink(*out, fail(Code::cancelled, "the call has already ended"));
      Json info = call->info;
      if (call->deadline) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(*call->deadline - Clock::now());
        info["remainingMs"] = std::max<std::int64_t>(0, left.count());
      }
      tenon::detail::finish_sink(*out, Reply{std::move(info), {}, 0});
    };
    table_.read = [](Table host, tenon_call id, char* buffer, std::size_t capacity) -> std::int64_t {
      const auto call = of(host).find(id);
      if (!call || call->source.read == nullptr || call->input_closed || capacity == 0) return 0;
      return call->source.read(call->source.context, buffer, capacity);
    };
    table_.close_input = [](Table host, tenon_call id) {
      if (const auto call = of(host).find(id)) call->close_input();
    };
    table_.cancelled = [](Table host, tenon_call id) {
      const auto call = of(host).find(id);
      return !call || call->cancelled ? 1 : 0;
    };
    table_.on_cancel = [](Table host, tenon_call id, void (*notify)(void*), void* context) {
      if (const auto call = of(host).find(id)) watch(*call, notify, context);
    };
    table_.start = [](Table host, tenon_call parent, const tenon_request* request, const tenon_sink* sink) {
      of(host).start(host, parent, *request, *sink);
    };
    table_.call = [](Table host, tenon_call parent, const tenon_request* request, const tenon_sink* sink) {
      Switchboard& self = of(host);
      const tenon_call id = self.start(host, parent, *request, *sink);
      std::unique_lock lock(self.mutex_);
      self.call_ended_.wait(lock, [&] { return !self.calls_.contains(id); });
    };
    table_.cancel = [](Table host, tenon_call id) { of(host).cancel(id); };
    table_.get_extension = [](Table /*host*/, tenon_bytes /*name*/) -> const void* { return nullptr; };
  }

  void fill_in_handles() {
    table_.open_handle = [](Table host, tenon_call id, std::uint32_t flags, void* object,
                            void (*release)(void*, tenon_status)) -> tenon_handle {
      Switchboard& self = of(host);
      auto owner = self.find(id);
      if (owner && (flags & TENON_HANDLE_FOR_CALLER) != 0) owner = owner->parent;
      if (!owner) return 0;
      const std::scoped_lock lock(self.mutex_);
      self.handles_.emplace(++self.last_number_, OpenHandle{owner->id, object, release});
      return self.last_number_;
    };
    table_.resolve_handle = [](Table host, tenon_call id, tenon_handle it) {
      return of(host).find_handle(id, it, false);
    };
    table_.take_handle = [](Table host, tenon_call id, tenon_handle it) {
      return of(host).find_handle(id, it, true);
    };
  }

  const Json caller_;
  const Json context_;
  tenon_host table_{};
  mutable std::mutex mutex_;
  std::condition_variable call_ended_;
  std::uint64_t last_number_ = 0;
  std::deque<Door> doors_;
  std::deque<Target> instances_;
  std::vector<Json> descriptors_;
  std::map<std::string, const Target*> routes_;
  std::map<tenon_call, std::shared_ptr<OpenCall>> calls_;
  std::map<tenon_handle, OpenHandle> handles_;
  std::vector<std::string> logged_;
  std::vector<std::thread> timers_;
};

}  // namespace tenon::testing::detail
