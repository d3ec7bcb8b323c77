#include <array>
#include <map>
#include <string>

#include "tenon/contracts/workspace.hpp"
#include "tenon/tenon.hpp"

namespace {

using tenon::Call;
using tenon::Json;
using tenon::Result;
using tenon::workspace::Materializing;
using Files = std::vector<tenon::workspace::VirtualFile>;

struct Memory {
  std::map<std::string, std::string> notes{{"/notes/today.md", "first\n"}};
  int ticks = 0;
};

/// Each line of input is {"service", "input", "bytes"}, and gets a line in answer. A name without a dot is
/// the workspace's, but for the tool `shell`.
Result<> drive(const tenon::Nothing& /*input*/, Call& call) {
  Json context = Json::object({{"contact", "ada"}});
  std::string pending;
  std::array<char, 65536> buffer{};
  while (true) {
    const auto end = pending.find('\n');
    if (end == std::string::npos) {
      TENON_TRY(count, call.read(buffer));
      if (count == 0) return {};
      pending.append(buffer.data(), count);
      continue;
    }
    TENON_TRY(order, tenon::parse_json(pending.substr(0, end)));
    pending.erase(0, end + 1);
    const auto service = tenon::text_of(order, "service");
    const auto reply =
        call.call({.kind = service == "shell" ? "tool" : "service",
                   .name = tenon::concat(
                       service == "shell" || tenon::contains(service, ".") ? "" : "workspace.", service),
                   .input = order["input"],
                   .bytes = tenon::text_of(order, "bytes"),
                   .options = {.context = context}});
    if (reply && service == "open") context["workspace"] = reply->json["handle"];
    const Json answer = reply ? Json::object({{"result", reply->json}, {"bytes", reply->bytes}})
                              : Json::object({{"error", tenon::error_to_json(reply.error())}});
    call.print(tenon::dump(answer) + '\n');
  }
}

std::string contact_of(const Call& call) {
  return std::string(tenon::text_of(call.info().context, "contact", "nobody"));
}

Result<Files> notes(const Materializing& input, Call& call) {
  auto& kept = call.state<Memory>().notes;
  for (const auto& [path, content] : input.save) {
    call.log_warning("saved for ", contact_of(call), ": ", path, " = ", content.value_or("(deleted)"));
    kept.erase(path);
    if (content) kept[path] = *content;
  }
  Files files;
  for (const auto& [path, content] : kept) files.push_back({path, content});
  return files;
}

auto ticking(const char* name) {
  return [name](const Materializing& /*input*/, Call& call) -> Result<Files> {
    return Files{{tenon::concat("/contacts/", contact_of(call), '/', name),
                  std::to_string(++call.state<Memory>().ticks)}};
  };
}

Result<> announce_end(const tenon::workspace::SessionId& ended, Call& call) {
  call.log_warning("ended ", ended.id);
  return {};
}

}  // namespace

TENON_MODULE(module) {
  module.state<Memory>();
  module.verb("drive", "Call the workspace's services", drive).output(tenon::Output::raw);
  module.contribute("materializer", "notes", notes).set("memory", true);
  module.contribute("materializer", "frozen", ticking("frozen.md"));
  module.contribute("materializer", "fresh", ticking("fresh.md")).set("refreshed", true);
  module.contribute("sessionEnd", "announce", announce_end);
}
