// Carries the ABI over the link to a script. docs/script-link.md specifies the messages.
#include <cstdio>

#include "tenon/support/process.hpp"
#include "worker/guest/programs.hpp"
#include "worker/guest/script_link.hpp"

namespace tenon::runtime {
namespace {

using scripts::Message;

tenon_payload payload_of(const Message& message) {
  return {detail::to_abi(message.json), detail::to_abi(message.bytes)};
}

class Script final : public ScriptLink::Listener {
 public:
  Script(const tenon_host* host, Process process, Descriptor socket)
      : host_(host), process_(std::move(process)), link_(std::move(socket), *this) {}

  void create(tenon_bytes setup, const tenon_sink& out) {
    const Message reply = link_.ask({{"op", "create"}}, {setup});
    const tenon_payload outcome = payload_of(reply);
    out.finish(out.context, reply.status(), &outcome);
  }

  void invoke(tenon_call call, const tenon_request& request) {
    Json head{{"op", "invoke"},
              {"call", call},
              {"kind", detail::from_abi(request.kind)},
              {"name", detail::from_abi(request.name)}};
    if ((request.flags & TENON_WANTS_TEXT) != 0) head["wantsText"] = true;
    const auto pass_on = [](void* number) {
      only->link_.tell({{"op", "cancel"}, {"call", std::bit_cast<std::uintptr_t>(number)}});
    };
    const auto watch = [&] {
      host_->on_cancel(host_, call, pass_on, std::bit_cast<void*>(std::uintptr_t{call}));
    };
    if (const auto reply = link_.ask_for_call(call, std::move(head), request.input, watch))
      finish(call, *reply);
  }

  void destroy() {
    link_.ask({{"op", "destroy"}});
    destroyed_ = true;
  }

  static inline Script* only = nullptr;

 private:
  /// A call that the script has asked for.
  struct Nested {
    tenon_call id = 0;
    bool cancelled = false;
  };

  /// Where the outputs of the answer to one request go.
  struct Asked {
    std::uint64_t id;

    static std::uint64_t id_of(void* context) { return static_cast<Asked*>(context)->id; }
    static void finish(void* context, tenon_status status, const tenon_payload* outcome) {
      only->reply(id_of(context), status, *outcome);
    }
    static void event(void* context, const tenon_payload* payload) {
      only->link_.ask({{"op", "event"}, {"of", id_of(context)}}, *payload);
    }
    static void started(void* context, tenon_call call) { only->steer(id_of(context), call); }
    static int answer(void* context, const tenon_payload* question, const tenon_sink* out) {
      const Message given = only->link_.ask({{"op", "question"}, {"of", id_of(context)}}, *question);
      if (is_true(given.head, "pass")) return 0;
      const tenon_payload outcome = payload_of(given);
      out->finish(out->context, given.status(), &outcome);
      return 1;
    }
    static std::int64_t read(void* context, char* buffer, std::size_t capacity) {
      const Message given = only->link_.ask({{"op", "read"}, {"of", id_of(context)}, {"size", capacity}});
      if (given.status() < 0 || given.bytes.size() > capacity) return -1;
      return static_cast<std::int64_t>(given.bytes.copy(buffer, capacity));
    }
    static void close(void* context) { only->link_.tell({{"op", "closeInput"}, {"of", id_of(context)}}); }
  };

  bool glance_at(const Message& message) override {
    if (message.op() == "log") {
      host_->log(host_, member_as<std::uint32_t>(message.head, "level"), detail::to_abi(message.bytes));
      return true;
    }
    const std::scoped_lock lock(mutex_);
    if (message.op() == "call") nested_.emplace(message.number("id"), Nested());
    return false;
  }

  void serve(const Message& message) override {
    const auto op = message.op();
    const tenon_call call = message.number("call");
    Asked asked{message.number("id")};
    const tenon_payload payload = payload_of(message);
    if (op == "call") return call_nested(message, asked);
    if (op == "cancel") return steer(message.number("of"), 0);
    if (op == "closeInput") return host_->close_input(host_, call);
    if (op == "read") return read_input(call, message.number("size"), asked.id);
    if (op == "emit") {
      host_->emit(host_, call, &payload);
      return reply(asked.id, TENON_OK, {});
    }
    const tenon_sink out{sizeof(tenon_sink), &asked, Asked::finish};
    if (op == "info") return host_->info(host_, call, &out);
    detail::finish_sink(out, tend_handle(message));
  }

  /// A handle's object is the script's own number for it.
  Result<Reply> tend_handle(const Message& message) const {
    const tenon_call call = message.number("call");
    const auto release = [](void* token, tenon_status status) {
      only->link_.ask(
          {{"op", "release"}, {"token", std::bit_cast<std::uintptr_t>(token)}, {"status", status}});
    };
    if (message.op() == "hold") {
      return Reply{host_->open_handle(host_, call, member_as<std::uint32_t>(message.head, "flags"),
                                      std::bit_cast<void*>(std::uintptr_t{message.number("token")}),
                                      release)};
    }
    if (message.op() != "held" && message.op() != "take")
      return fail(Code::not_found, concat("the link has no request '", message.op(), "'"), "Upgrade Tenon.");
    const auto find = message.op() == "take" ? host_->take_handle : host_->resolve_handle;
    return Reply{std::bit_cast<std::uintptr_t>(find(host_, call, message.number("handle")))};
  }

  void call_nested(const Message& message, Asked& asked) {
    const Json& head = message.head;
    const std::string options = head.contains("options") ? dump(head["options"]) : "";
    const tenon_source source{sizeof(tenon_source), &asked, Asked::read, Asked::close};
    const tenon_request request{sizeof(tenon_request),
                                is_true(head, "wantsText") ? TENON_WANTS_TEXT : 0U,
                                detail::to_abi(text_of(head, "kind")),
                                detail::to_abi(text_of(head, "name")),
                                payload_of(message),
                                detail::to_abi(options),
                                is_true(head, "input") ? &source : nullptr};
    const tenon_sink sink{sizeof(tenon_sink), &asked,
                          Asked::finish,      is_true(head, "events") ? Asked::event : nullptr,
                          Asked::started,     is_true(head, "questions") ? Asked::answer : nullptr};
    host_->call(host_, message.number("call"), &request, &sink);
    const std::scoped_lock lock(mutex_);
    nested_.erase(asked.id);
  }

  /// Notes that a nested call has started as `id`, or with 0 that it is cancelled. Either may come first.
  void steer(std::uint64_t request, tenon_call id) {
    std::unique_lock lock(mutex_);
    const auto found = nested_.find(request);
    if (found == nested_.end()) return;
    id != 0 ? void(found->second.id = id) : void(found->second.cancelled = true);
    const Nested now = found->second;
    lock.unlock();
    if (now.cancelled && now.id != 0) host_->cancel(host_, now.id);
  }

  void read_input(tenon_call call, std::uint64_t wanted, std::uint64_t id) {
    std::string bytes(std::clamp<std::uint64_t>(wanted, 1, 256 << 10), '\0');
    const std::int64_t count = host_->read(host_, call, bytes.data(), bytes.size());
    bytes.resize(static_cast<std::size_t>(std::max<std::int64_t>(count, 0)));
    // The notice of a cancellation may come after this, and input that it cut short must not pass for whole.
    const bool cut = count <= 0 && host_->cancelled(host_, call) != 0;
    if (!cut && count >= 0) return reply(id, TENON_OK, {{}, detail::to_abi(bytes)});
    detail::send_outcome(cut ? fail(Code::cancelled, "the call was cancelled")
                             : fail(Code::unavailable, "the input stream broke", "Send it again."),
                         [&](tenon_status status, const tenon_payload* error) { reply(id, status, *error); });
  }

  void reply(std::uint64_t id, tenon_status status, const tenon_payload& payload) {
    link_.tell({{"op", "reply"}, {"id", id}, {"status", status}}, payload);
  }

  void finish(tenon_call call, const Message& reply) override {
    const tenon_payload outcome = payload_of(reply);
    host_->finish(host_, call, reply.status(), &outcome);
  }

  /// The worker ends as the script did, and the host tells why.
  [[noreturn]] void end(std::string_view cause) override {
    while (destroyed_) ::pause();
    if (!cause.empty()) std::fputs(concat(cause, '\n').c_str(), stderr);
    std::array<pollfd, 1> ended{{{process_.descriptor(), POLLIN}}};
    if (!cause.empty() || !wait_for_any(ended, Deadline(std::chrono::seconds(1)))) ::_exit(1);
    siginfo_t how{};
    ::waitid(P_PID, process_.id(), &how, WEXITED);
    if (how.si_code != CLD_EXITED) {
      ::signal(how.si_status, SIG_DFL);
      ::raise(how.si_status);
    }
    ::_exit(how.si_status);
  }

  const tenon_host* host_;
  Process process_;
  std::atomic<bool> destroyed_ = false;
  std::mutex mutex_;
  std::map<std::uint64_t, Nested> nested_;
  ScriptLink link_;
};

Result<Script*> start_script(const std::vector<std::string>& command, const tenon_host* host) {
  TENON_TRY(ends, make_sockets(SOCK_STREAM));
  static_assert(scripts::link_descriptor == 3);
  TENON_TRY(process, Process::start({.arguments = command,
                                     .environment = current_environment(),
                                     .descriptors = {-1, STDERR_FILENO, STDERR_FILENO, ends[1].get()},
                                     .detached = false}));
  return Script::only = new Script(host, std::move(process), std::move(ends[0]));
}

}  // namespace

const tenon_module& script_table(std::vector<std::string> command) {
  static const std::vector<std::string> kept = std::move(command);
  static constexpr tenon_module table{
      .size = sizeof(tenon_module),
      .create = [](const tenon_host* host, tenon_bytes setup, const tenon_sink* out) -> void* {
        const auto script = start_script(kept, host);
        script ? (*script)->create(setup, *out) : detail::finish_sink(*out, fail(script.error()));
        return script.value_or(nullptr);
      },
      .invoke = [](void* script, tenon_call call,
                   const tenon_request* request) { static_cast<Script*>(script)->invoke(call, *request); },
      .destroy = [](void* script) { static_cast<Script*>(script)->destroy(); }};
  return table;
}

}  // namespace tenon::runtime
