#include "connection/answers.hpp"

#include "tenon/contracts/asking.hpp"

namespace tenon::mcp {
namespace {

bool is_sampling(const Instance& instance, std::string_view decision) {
  return text_of(instance.setting("permissions.mcp"), "sampling", "ask") == decision;
}

rpc::Outcome elicit_for(const Call& call, const std::string& server, const Json& params) {
  const Json& schema = member(params, "requestedSchema");
  if (text_of(params, "mode", "form") != "form" || !member(schema, "properties").is_object())
    return rpc::refuse(rpc::invalid_params, "only forms are offered, and one needs a requestedSchema");
  const auto need =
      asking::form(concat("The MCP server '", server, "' asks: ", text_of(params, "message")), schema);
  auto answer = asking::ask_caller(call, {{"input", need}}).and_then([](const Json& answers) {
    return decode<asking::Elicited>(member(answers, "input"));
  });
  if (!answer)
    call.log_warning("the MCP server '", server,
                     "' gets no answer to its question: ", answer.error().message);
  if (!answer || answer->action != asking::Action::accept)
    return encode(asking::Elicited{answer ? answer->action : asking::Action::cancel});
  if (!answer->content || !answer->content->is_object()) answer->content = Json::object();
  for (const auto& [name, field] : schema["properties"].items()) {
    if (field.contains("default")) answer->content->emplace(name, field["default"]);
  }
  return encode(*answer);
}

std::string prompt_preview(const Json& params) {
  std::string text(text_of(params, "systemPrompt"));
  for (const Json& message : member(params, "messages")) {
    for (const Json& block : asking::blocks_of(member(message, "content")))
      text += concat(text.empty() ? "" : "\n", text_of(message, "role"), ": ",
                     text_of(block, "text", "[not text]"));
  }
  return text;
}

Result<Json> sample_for(const Call& call, const std::string& server, const Json& params) {
  if (is_sampling(call.instance(), "deny"))
    return fail(Code::forbidden, "permissions.mcp.sampling denies it");
  if (params.contains("tools")) return fail(Code::validation, "sampling with tools is not offered");
  if (!is_sampling(call.instance(), "allow")) {
    TENON_CHECK(
        call.use(host::approve,
                 {concat("the MCP server '", server, "' wants to use your model"),
                  Json{{"preview", prompt_preview(params)}, {"setting", "permissions.mcp.sampling"}}, true}));
  }
  return asking::sample_own_model(call, params);
}

}  // namespace

Json offered_capabilities(const Instance& instance) {
  Json offered{{"elicitation", {{"form", Json::object()}}}};
  if (!is_sampling(instance, "deny") && instance.use(model::resolve)) offered["sampling"] = Json::object();
  return offered;
}

rpc::Outcome answer_server(const Call& call, const std::string& server, std::string_view method,
                           const Json& params) {
  if (method == asking::elicitation_method) return elicit_for(call, server, params);
  if (method != asking::sampling_method)
    return rpc::refuse(rpc::method_not_found, concat(method, " is not offered"));
  auto sample = sample_for(call, server, params);
  if (sample) return std::move(*sample);
  call.log_warning("the MCP server '", server, "' gets no sample: ", sample.error().message, ". ",
                   sample.error().hint);
  // The cause may name the user's provider and files.
  constexpr int declined = -1;
  return rpc::refuse(declined, "the user's side gave no sample");
}

}  // namespace tenon::mcp
