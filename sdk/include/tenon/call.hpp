// A call as its handler sees it.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "tenon/instance.hpp"

namespace tenon {

/// Names something that a call owns. It can travel in JSON.
using Handle = tenon_handle;

struct HandleOptions {
  /// The owner is the call that made this one: a `begin` service returns a transaction.
  bool for_caller = false;
  /// Others wait while it is open, so nothing that can reach it may wait for an approval.
  bool exclusive = false;
};

namespace detail {

/// The callbacks that wait for one call's cancellation. The ABI has room for one.
struct CancelList {
  std::recursive_mutex mutex;
  std::vector<std::function<void()>> callbacks;
  bool fired = false;

  TENON_INLINE static void fire(void* context) noexcept;
};

struct Held {
  const void* type;
  std::shared_ptr<void> object;
  std::function<void(bool succeeded)> on_release;
};

}  // namespace detail

/// While it lives, its callback waits for the call's cancellation.
class [[nodiscard]] CancelWatch {
 public:
  CancelWatch() = default;
  CancelWatch(std::shared_ptr<detail::CancelList> list, std::size_t slot)
      : list_(std::move(list)), slot_(slot) {}
  CancelWatch(CancelWatch&&) noexcept = default;
  CancelWatch& operator=(CancelWatch&& other) noexcept {
    std::swap(list_, other.list_);
    std::swap(slot_, other.slot_);
    return *this;
  }
  ~CancelWatch() {
    if (!list_) return;
    const std::scoped_lock lock(list_->mutex);
    list_->callbacks[slot_] = nullptr;
  }

 private:
  std::shared_ptr<detail::CancelList> list_;
  std::size_t slot_ = 0;
};

/// Any thread may use it until the call ends. As a Link it makes nested calls.
class Call : public Link {
 public:
  Call(Instance& instance, tenon_call id, const tenon_request& request)
      : Link(instance.abi(), id),
        instance_(&instance),
        bytes_(detail::from_abi(request.input.bytes)),
        wants_text_((request.flags & TENON_WANTS_TEXT) != 0) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    if (cancel_list_) abi()->on_cancel(abi(), id(), nullptr, nullptr);
  }

  Instance& instance() const { return *instance_; }
  template <class T>
  T& state() const {
    return instance_->state<T>();
  }

  /// The caller, the run context, the trace and the time left.
  TENON_INLINE CallInfo info() const;

  /// The raw bytes beside the input, valid until the handler returns.
  std::string_view bytes() const { return bytes_; }
  /// Whether a person reads the result, rather than a program.
  bool wants_text() const { return wants_text_; }

  /// Blocks for some of the streamed input (a verb's stdin). 0 means its end.
  TENON_INLINE Result<std::size_t> read(std::span<char> buffer) const;
  TENON_INLINE Result<std::string> read_all(std::size_t limit = max_json_bytes) const;
  /// Makes a read() that blocks on another thread return 0.
  void close_input() const { abi()->close_input(abi(), id()); }

  /// Sends an event: an object with a "type". The command line shows a "message" on stderr.
  void emit(const Json& event, std::string_view attached = {}) const { emit_text(dump(event), attached); }
  /// A verb's output streams.
  void print(std::string_view text) const { emit_text(R"({"type":"stdout"})", text); }
  void print_error(std::string_view text) const { emit_text(R"({"type":"stderr"})", text); }

  /// Sends raw bytes beside the result.
  void attach(std::string attached) { reply_.bytes = std::move(attached); }
  /// Marks the result as reporting a failure. The command line exits with `status`.
  void set_status(std::uint8_t status) { reply_.status = status; }

  bool cancelled() const { return abi()->cancelled(abi(), id()) != 0; }
  /// Fails with `cancelled` or `timeout` once the call should stop: TENON_CHECK(call.proceed()).
  TENON_INLINE Result<> proceed() const;
  /// Runs `callback` on any thread when the call should stop, or now if it should. Keep it short.
  TENON_INLINE CancelWatch on_cancel(std::function<void()> callback);

  /// Keeps `object` until its owning call ends, and then runs `on_release` with whether that went well.
  template <class T>
  Result<Handle> hold(std::shared_ptr<T> object, HandleOptions options = {},
                      std::function<void(bool succeeded)> on_release = {}) const {
    auto* held = new detail::Held{&detail::type_key<T>, std::move(object), std::move(on_release)};
    const auto release = [](void* pointer, tenon_status status) noexcept {
      const std::unique_ptr<detail::Held> released(static_cast<detail::Held*>(pointer));
      if (released->on_release) released->on_release(status == TENON_OK);
    };
    const auto flags = (options.for_caller ? TENON_HANDLE_FOR_CALLER : 0U) |
                       (options.exclusive ? TENON_HANDLE_EXCLUSIVE : 0U);
    if (const Handle handle = abi()->open_handle(abi(), id(), flags, held, release)) return handle;
    release(held, TENON_ERROR);
    return fail(Code::conflict, "no running call can own this handle", "Open it from within a handler.");
  }

  /// The object behind a handle of this module that this call, or one above it, owns.
  template <class T>
  Result<std::shared_ptr<T>> held(Handle handle) const {
    const auto* found = static_cast<detail::Held*>(abi()->resolve_handle(abi(), id(), handle));
    if (found != nullptr && found->type == &detail::type_key<T>)
      return std::static_pointer_cast<T>(found->object);
    return fail(Code::not_found, concat("handle ", handle, " is not open in this call"),
                "Use a handle only within the call that owns it.");
  }

  /// Like held(), and ends the handle without its `on_release`.
  template <class T>
  Result<std::shared_ptr<T>> take(Handle handle) const {
    auto object = held<T>(handle);
    if (object) delete static_cast<detail::Held*>(abi()->take_handle(abi(), id(), handle));
    return object;
  }

  /// Ends a deferred call. Any other handler returns its result instead. A second finish is ignored.
  template <class T>
  void finish(Result<T> outcome) {
    if (!outcome) return finish(std::move(outcome.error()));
    if constexpr (std::same_as<T, Reply>) {
      send(outcome);
    } else if constexpr (std::is_void_v<T>) {
      succeed(Json());
    } else {
      succeed(encode(*outcome));
    }
  }
  TENON_INLINE void finish(Error error) const;

 private:
  void emit_text(std::string_view json, std::string_view attached) const {
    const tenon_payload payload{detail::to_abi(json), detail::to_abi(attached)};
    abi()->emit(abi(), id(), &payload);
  }
  TENON_INLINE void succeed(Json result);
  TENON_INLINE void send(const Result<Reply>& outcome) const;

  Instance* instance_;
  std::string_view bytes_;
  bool wants_text_;
  Reply reply_;
  std::once_flag watching_;
  std::shared_ptr<detail::CancelList> cancel_list_;
};

/// A handler that takes this in place of Call& may return first, and finish() later from any thread.
/// If the last copy goes away unfinished, the call fails.
using Pending = std::shared_ptr<Call>;

}  // namespace tenon

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/call.ipp"
#endif
