// Suggests values for a prompt's argument, or for a part of a resource's URI.
#include "methods/methods.hpp"

namespace tenon::mcp {
namespace {

constexpr std::size_t most_suggestions = 100;

Result<std::vector<std::string>> suggestions(const Job& job, const Catalog& catalog) {
  const Exchange& asked = job.asked();
  const Json& reference = asked.param("ref");
  const Completing typed{std::string(text_of(asked.param("argument"), "name")),
                         std::string(text_of(asked.param("argument"), "value")),
                         decode<Texts>(member(asked.param("context"), "arguments")).value_or(Texts())};
  std::vector<std::string> values;
  const Contributed* owner = nullptr;
  if (const auto found = catalog.prompts.find(text_of(reference, "name")); found != catalog.prompts.end()) {
    owner = &found->second;
    for (const Argument& argument : found->second.prompt.arguments) {
      if (argument.name != typed.argument) continue;
      std::ranges::copy_if(argument.values, std::back_inserter(values), [&](const std::string& value) {
        return lower_case(value).starts_with(lower_case(typed.value));
      });
    }
  }
  for (const ServedResource& served : catalog.resources) {
    if (served.resource.uri == text_of(reference, "uri")) owner = &served;
  }
  if (owner == nullptr)
    return fail(Code::not_found, concat("no prompt or resource is ", dump(reference)), "List them first.");

  CallOptions options = job.rights().options;
  options.module = owner->module;
  const auto computed =
      job.link().call<std::vector<std::string>>(completer_kind, owner->name, typed, options);
  if (!computed && computed.error().code != Code::not_found) return fail(computed.error());
  if (computed) values.insert(values.end(), computed->begin(), computed->end());
  return values;
}

}  // namespace

rpc::Outcome complete(Endpoint& endpoint, Job& job) {
  TENON_TRY_RPC(catalog, endpoint.catalogs.of(job.rights()));
  TENON_TRY_RPC(values, suggestions(job, *catalog));
  const std::size_t total = values.size();
  values.resize(std::min(total, most_suggestions));
  return Json{{"completion", {{"values", values}, {"total", total}, {"hasMore", total > values.size()}}}};
}

}  // namespace tenon::mcp
