// A library that stands in for the one being checked. It passes everything on in both directions, and notes
// where the module breaks a rule of tenon/abi.h that a host cannot see or would let pass.
#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <thread>

#include "notes.hpp"
#include "tenon/abi.h"
#include "tenon/support/file.hpp"

namespace tenon::authoring::probe {
namespace {

const tenon_module* subject = nullptr;

/// A new thread takes its maker's name. So with one name while the module's code runs and another while the
/// host's does, each thread shows whose it is.
constexpr const char* host_thread = "tenon";
constexpr const char* module_thread = "module";

class RunningAs {
 public:
  explicit RunningAs(const char* name) {
    ::prctl(PR_GET_NAME, before_.data());
    ::prctl(PR_SET_NAME, name);
  }
  RunningAs(const RunningAs&) = delete;
  RunningAs& operator=(const RunningAs&) = delete;
  ~RunningAs() { ::prctl(PR_SET_NAME, before_.data()); }

 private:
  std::array<char, 16> before_{};
};

int count_module_threads() {
  int count = 0;
  std::error_code fault;
  for (std::filesystem::directory_iterator it("/proc/self/task", fault), end; !fault && it != end;
       it.increment(fault)) {
    if (trim(read_file(it->path() / "comm").value_or(host_thread)) != host_thread) ++count;
  }
  return count;
}

/// Runs the module's code under the time limit.
template <class Code>
void step(std::string_view check, std::string_view doing, Code&& code) {
  note(word::doing, check, doing);
  const RunningAs name(module_thread);
  ::alarm(step_limit.count());
  code();
  ::alarm(0);
}

/// What a sink was finished with.
struct Answer {
  int count = 0;
  tenon_status status = TENON_ERROR;
  std::string json;

  tenon_sink sink() {
    return {sizeof(tenon_sink), this, [](void* context, tenon_status given, const tenon_payload* payload) {
              auto& self = *static_cast<Answer*>(context);
              ++self.count;
              self.status = given;
              if (payload != nullptr && payload->json.size > 0)
                self.json.assign(payload->json.data, payload->json.size);
            }};
  }

  void pass_on(std::string_view function, const tenon_sink& out) const {
    if (count != 1) {
      note(word::fault, "abi", concat("its ", function, " finished the sink ", count, " times"),
           "Finish it exactly once, before returning.");
    }
    const tenon_payload payload{{json.data(), json.size()}, {}};
    if (count > 0) out.finish(out.context, status, &payload);
  }
};

struct Watched {
  const tenon_host* host = nullptr;
  /// The one that the module gets.
  tenon_host table{};
  void* instance = nullptr;
  std::atomic<bool> destroyed = false;
  std::atomic<bool> used_late = false;
  /// The call that came when no other was open, or 0.
  std::atomic<tenon_call> outermost = 0;

  void mark(tenon_call call, std::string_view type) const {
    const std::string event = concat(R"({"type":")", type, R"("})");
    const tenon_payload payload{{event.data(), event.size()}, {}};
    host->emit(host, call, &payload);
  }
};

template <auto member>
struct Relay;
template <class Returned, class... Arguments,
          Returned (*tenon_host::*member)(const tenon_host*, Arguments...)>
struct Relay<member> {
  static Returned pass(const tenon_host* table, Arguments... arguments) {
    auto& watched = *static_cast<Watched*>(table->context);
    if (watched.destroyed) {
      if (!watched.used_late.exchange(true))
        note(word::fault, "shutdown", "it used the host after its destroy had returned",
             "Stop and join its threads in destroy.");
      return Returned();
    }
    const RunningAs name(host_thread);
    return (watched.host->*member)(watched.host, arguments...);
  }
};

template <auto... members>
void relay(tenon_host& table) {
  ((table.*members = Relay<members>::pass), ...);
}

Watched& watch(const tenon_host* host) {
  // Never freed, since a faulty module goes on using its table.
  static auto& all = *new std::deque<Watched>;
  Watched& watched = all.emplace_back();
  watched.host = host;
  watched.table = {sizeof(tenon_host), TENON_ABI_LEVEL, &watched};
  using Host = tenon_host;
  relay<&Host::log, &Host::emit, &Host::info, &Host::read, &Host::close_input, &Host::cancelled,
        &Host::on_cancel, &Host::call, &Host::start, &Host::cancel, &Host::open_handle, &Host::resolve_handle,
        &Host::take_handle, &Host::get_extension>(watched.table);
  watched.table.finish = [](const Host* table, tenon_call call, tenon_status status,
                            const tenon_payload* outcome) {
    auto& self = *static_cast<Watched*>(table->context);
    tenon_call expected = call;
    if (!self.destroyed && self.outermost.compare_exchange_strong(expected, 0))
      self.mark(call, finished_event);
    Relay<&Host::finish>::pass(table, call, status, outcome);
  };
  return watched;
}

void shut_down(Watched& watched) {
  step("shutdown", "running its destroy", [&] {
    if (subject->destroy != nullptr) subject->destroy(watched.instance);
  });
  watched.destroyed = true;
  // A thread that was joined a moment ago may still be listed.
  for (int round = 0; round < 100 && count_module_threads() > 0; ++round)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  if (count_module_threads() > 0)
    note(word::fault, "shutdown", "a thread of it still runs after its destroy",
         "Stop and join its threads in destroy.");
}

void describe(const tenon_sink* out) {
  std::array<Answer, 2> answers;
  for (Answer& answer : answers) {
    const tenon_sink sink = answer.sink();
    step("abi", "running its describe", [&] { subject->describe(&sink); });
  }
  if (answers[0].json != answers[1].json)
    note(word::fault, "code", "its describe answers differently each time",
         "Declare the same things each time. What is known only at boot is `dynamic`.");
  answers[0].pass_on("describe", *out);
  if (answers[0].count == 1) note(word::doing, "code", "comparing it with its manifest");
}

void* create(const tenon_host* host, tenon_bytes setup, const tenon_sink* out) {
  Answer answer;
  const auto boot = [&](std::string_view doing) -> Watched& {
    Watched& watched = watch(host);
    answer = {};
    const tenon_sink sink = answer.sink();
    step("boot", doing, [&] { watched.instance = subject->create(&watched.table, setup, &sink); });
    return watched;
  };
  Watched* watched = &boot("booting it");
  if (std::getenv(reboot_variable) != nullptr && answer.count == 1 && answer.status >= TENON_OK) {
    shut_down(*watched);
    watched = &boot("booting it a second time");
  }
  answer.pass_on("create", *out);
  return watched;
}

void invoke(void* instance, tenon_call call, const tenon_request* request) {
  auto& watched = *static_cast<Watched*>(instance);
  const auto text = [](tenon_bytes bytes) { return std::string_view(bytes.data, bytes.size); };
  if (text(request->kind) == "hook" && contains(text(request->input.json), R"("name":"check-driver )")) {
    // A guard must not keep the driver from starting.
    const std::string pass = R"({"decision":"pass"})";
    const tenon_payload payload{{pass.data(), pass.size()}, {}};
    return watched.host->finish(watched.host, call, TENON_OK, &payload);
  }
  if (tenon_call none = 0; watched.outermost.compare_exchange_strong(none, call)) {
    note(word::reached);
    watched.mark(call, entered_event);
  }
  const RunningAs name(module_thread);
  subject->invoke(watched.instance, call, request);
}

void destroy(void* instance) {
  if (std::getenv(no_destroy_variable) != nullptr) {
    note(word::end);
    ::_exit(0);
  }
  shut_down(*static_cast<Watched*>(instance));
  note(word::end);
  note(word::doing, "shutdown", "ending the process");
  ::alarm(step_limit.count());
}

void limit_resources() {
  const rlimit none{0, 0};
  ::setrlimit(RLIMIT_CORE, &none);
  // A sanitizer maps terabytes.
  const char* mebibytes = std::getenv(memory_variable);
  if (mebibytes == nullptr || ::dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr) return;
  const rlim_t bytes = std::strtoull(mebibytes, nullptr, 10) << 20;
  const rlimit memory{bytes, bytes};
  ::setrlimit(RLIMIT_DATA, &memory);
}

/// The cause, or "" where the table is sound.
std::string table_fault(const tenon_module* table) {
  if (table == nullptr) return "tenon_module_entry returns no table";
  if (TENON_HAS(table, tenon_module, abi_level) &&
      (table->abi_major != TENON_ABI_MAJOR || table->abi_level > TENON_ABI_LEVEL)) {
    return concat("it is built for ABI ", table->abi_major, '.', table->abi_level, ", but this host has ABI ",
                  TENON_ABI_MAJOR, '.', TENON_ABI_LEVEL);
  }
  if (!TENON_HAS(table, tenon_module, get_extension))
    return concat("its table says that it has only ", table->size, " bytes");
  if (table->describe == nullptr || table->create == nullptr || table->invoke == nullptr)
    return "its table lacks describe, create or invoke";
  return {};
}

bool load_subject() {
  limit_resources();
  void* entry = nullptr;
  step("abi", "loading its library", [&] {
    void* library = ::dlopen(std::getenv(library_variable), RTLD_NOW | RTLD_LOCAL);
    if (library != nullptr) entry = ::dlsym(library, "tenon_module_entry");
    if (entry != nullptr) subject = reinterpret_cast<decltype(&tenon_module_entry)>(entry)();
  });
  if (entry == nullptr) {
    note(word::fault, "abi", concat("its library cannot be loaded: ", ::dlerror()),
         "Link what it needs statically, or put it in the module's folder with an rpath of $ORIGIN.");
    return false;
  }
  const std::string fault = table_fault(subject);
  if (!fault.empty())
    note(word::fault, "abi", fault,
         "Fill in tenon_module as this Tenon's tenon/abi.h says, and build again.");
  return fault.empty();
}

}  // namespace
}  // namespace tenon::authoring::probe

const tenon_module* tenon_module_entry() {
  using namespace tenon::authoring::probe;
  static constexpr tenon_module table{
      sizeof(tenon_module), TENON_ABI_MAJOR, TENON_ABI_LEVEL, describe, create, invoke, destroy};
  return load_subject() ? &table : nullptr;
}
