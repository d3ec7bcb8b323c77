#include "offer.hpp"

#include <ranges>

namespace tenon::mcp {

Result<host::Offer> offer_of(const std::vector<std::string>& lists, const Json& installed) {
  std::map<std::string_view, const Json*> by_name;
  for (const Json& module : installed) by_name[text_of(module, "name")] = &module;
  host::Offer offer{.kinds = {"tool", "verb", "agentsMd", "materializer", "prompt", "resource"}};
  if (lists.empty()) return offer;
  const std::string joined = join(lists, ",");
  for (const auto word : split(joined, ',')) {
    const auto& name = offer.modules.emplace_back(trim(word));
    if (!by_name.contains(name)) {
      return fail(Code::validation, concat("no module is named '", name, "'"),
                  did_you_mean(name, std::views::keys(by_name), "`tenon module list` shows them."));
    }
    if (const Json& module = *by_name[name]; !has(std::array{"ready", "booted"}, text_of(module, "state"))) {
      return fail(Code::unavailable,
                  concat("module '", name, "' cannot be served: ", text_of(module, "reason")),
                  std::string(text_of(module, "hint")));
    }
  }
  return offer;
}

}  // namespace tenon::mcp
