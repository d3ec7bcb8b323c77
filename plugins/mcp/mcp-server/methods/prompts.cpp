#include <ranges>

#include "common/prompt_texts.hpp"
#include "methods/methods.hpp"

namespace tenon::mcp {
namespace {

Result<Json> messages_of(Job& job, const ServedPrompt& served) {
  TENON_TRY(given, decode<std::optional<Texts>>(job.asked().param("arguments")));
  const Texts arguments = given.value_or(Texts());
  for (const Argument& argument : served.prompt.arguments) {
    if (argument.required && !arguments.contains(argument.name))
      return fail(Code::validation,
                  concat("the prompt '", served.name, "' needs the argument '", argument.name, "'"));
  }
  TENON_TRY(reply, served.prompt.text ? Reply{filled_in(*served.prompt.text, served.prompt, arguments)}
                                      : job.call(served, encode(arguments)).parse());
  if (reply.json.is_string())
    return Json::array({{{"role", "user"}, {"content", text_block(reply.json.get<std::string>())}}});
  const auto is_message = [](const Json& it) {
    return has(std::array{"user", "assistant"}, text_of(it, "role")) && is_block(member(it, "content"));
  };
  if (!reply.json.is_array() || !std::ranges::all_of(reply.json, is_message)) {
    return fail(Code::internal, concat("the prompt '", served.name, "' gave neither a text nor messages"),
                concat("Report this to the author of module '", served.module, "'."));
  }
  for (Json& message : reply.json) message["content"] = block_for(job.asked().terms, message["content"]);
  return std::move(reply.json);
}

}  // namespace

rpc::Outcome list_prompts(Endpoint& endpoint, Job& job) {
  TENON_TRY_RPC(catalog, endpoint.catalogs.of(job.rights()));
  std::vector<Json> listed;
  for (const auto& [name, served] : catalog->prompts) {
    Json arguments = encode(served.prompt.arguments);
    for (Json& argument : arguments) argument.erase("values");
    listed.push_back(
        {{"name", name}, {"description", served.prompt.description}, {"arguments", std::move(arguments)}});
  }
  return page_of(job, "prompts", std::move(listed));
}

rpc::Outcome get_prompt(Endpoint& endpoint, Job& job) {
  TENON_TRY_RPC(catalog, endpoint.catalogs.demanding(
                             job.rights(), std::string(text_of(job.asked().request.params, "name"))));
  const auto name = text_of(job.asked().request.params, "name");
  const auto found = catalog->prompts.find(name);
  if (found == catalog->prompts.end()) {
    return as_fault(
        {Code::not_found, concat("no prompt is named '", name, "'"),
         did_you_mean(name, std::views::keys(catalog->prompts), "prompts/list shows the prompts.")});
  }
  auto messages = messages_of(job, found->second);
  if (messages)
    return Json{{"description", found->second.prompt.description}, {"messages", std::move(*messages)}};
  if (auto lack = job.lack()) return tl::unexpected(std::move(*lack));
  return as_fault(messages.error());
}

}  // namespace tenon::mcp
