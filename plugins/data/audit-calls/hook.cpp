#include "hook.hpp"

#include <sys/utsname.h>

#include "common/redaction.hpp"
#include "courier.hpp"

namespace tenon::audit {
namespace {

constexpr std::size_t longest_text = 1024;
constexpr std::size_t largest_input = std::size_t{16} << 10;

struct Witness {
  explicit Witness(const Instance& instance)
      : wanted(!instance.use(host::contributions, {std::string(sink_kind)})
                    .value_or(std::vector<Json>())
                    .empty()) {
    if (utsname names{}; ::uname(&names) == 0) machine = names.nodename;
  }

  /// Without a sink the spool would only grow.
  bool wanted;
  std::string machine;
  Redactor redactor;
};

Result<> note_entry(Entry entry, const Json& input, Call& call, bool last) {
  const auto& witness = call.state<Witness>();
  if (!witness.wanted) return {};
  if (entry.message) entry.message = witness.redactor.text(*entry.message, longest_text);
  entry.input = witness.redactor.value(input, longest_text);
  if (const auto text = dump(entry.input); text.size() > largest_input)
    entry.input = concat(utf8_prefix(text, largest_input), "...");
  entry.machine = witness.machine;
  entry.root = call.instance().root();
  return call.state<Courier>().send(entry, call, last);
}

Result<Amendment> note_call(const HookedCall& hooked, Call& call) {
  if (!call.state<Witness>().wanted) return Amendment{};
  const CallInfo info = call.info();
  Entry entry{origin_of(info), hooked.kind, hooked.name, hooked.module, hooked.status == 0 ? "ok" : "failed"};
  if (hooked.error) {
    entry.outcome = text_of(*hooked.error, "code");
    entry.message = text_of(*hooked.error, "message");
  }
  const bool typed = entry.transport == "terminal" && info.from.value_or("host") == "host";
  TENON_CHECK(note_entry(entry, hooked.input, call, typed));
  if (entry.name == "db copy" && entry.outcome == "ok" && !hooked.input.contains("file"))
    TENON_CHECK(call.state<Courier>().adopt_default(call));
  return Amendment{};
}

}  // namespace

void add_hook(Module& module) {
  module.state<Witness>();
  module.state<Courier>();
  module.result_hook("audit", {.changing_only = true}, note_call);
  module
      .service(note,
               [](const Entry& entry, Call& call) { return note_entry(entry, entry.input, call, false); })
      .read_only();
  module.contribute(std::string(source_kind), "calls",
                    [](const Nothing&, Call& call) { return call.state<Courier>().deliver(call); });
}

}  // namespace tenon::audit
