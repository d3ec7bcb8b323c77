#include "protocol/approvals.hpp"

namespace tenon::mcp {

bool is_covered_by_client(const Json& question, tenon_call prompted) {
  return prompted != 0 && member(question, "coveredBy") == Json(prompted) &&
         text_of(question, "askedBy") != "rule";
}

std::string how_to_allow(const Json& question, tenon_call prompted, const Rights& rights) {
  const auto asker = text_of(question, "askedBy");
  std::vector<std::string> ways;
  if (rights.approvals == Approvals::ask && is_covered_by_client(question, prompted))
    ways.emplace_back(
        "start `tenon mcp serve` with `--approvals client`, which leaves this to the client's own prompt");
  if (const auto setting = text_of(member(question, "details"), "setting"); !setting.empty()) {
    ways.push_back(concat("change the setting ", setting));
  } else if (asker == "rule") {
    ways.emplace_back(
        "change the rule that asks, as in permissions.shell.ask, permissions.tools.ask or "
        "permissions.patchApply");
  } else if (asker == "declaration" && text_of(question, "kind") == "tool") {
    ways.push_back(concat("add \"", text_of(question, "name"), "\" to the setting permissions.tools.allow"));
  }
  ways.emplace_back("start `tenon mcp serve` with --yes, which approves every call");
  return concat("The user can ", join(ways, "; or "), '.');
}

}  // namespace tenon::mcp
