// Tools, and the verbs that an agent may use.
#include <ranges>

#include "methods/methods.hpp"
#include "protocol/message_text.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/internal/verb_paths.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/image.hpp"

namespace tenon::mcp {
namespace {

/// A verb trusts its path arguments, so they pass the path rules first.
Result<Json> with_checked_paths(const Job& job, const ServedTool& verb, Json input) {
  const CallOptions& options = job.rights().options;
  const auto resolve = [&](const Json& question) -> Result<Reply> {
    return workspace::resolve_argument(job.link(), std::string(text_of(question, "path")),
                                       is_true(question, "write"), options);
  };
  TENON_TRY(reply, job.link().call({.kind = "service",
                                    .name = std::string(host::resolve_paths.name),
                                    .input = encode(host::VerbInput{verb.listed["inputSchema"],
                                                                    std::move(input), !verb.read_only}),
                                    .options = options,
                                    .on_question = resolve}));
  return std::move(reply.json);
}

/// The model reads the text, and a program can have the code.
Json failure_result(const Error& error) {
  Json result = content({text_block(concat("error (", name_of(error.code), "): ", error.message,
                                           error.hint.empty() ? "" : "\nhint: ", error.hint))});
  result["isError"] = true;
  result["_meta"]["tenon/error"] = error_to_json(error);
  return result;
}

/// A result's member "image", as `read_file` has it, is for the model to look at and not to read.
std::optional<Json> take_image(Json& value, const ServedTool& tool) {
  const Json& image = member(value, "image");
  if (!member(image, "data").is_string() || !member(image, "mediaType").is_string()) return std::nullopt;
  Json block{{"type", "image"}, {"mimeType", image["mediaType"]}, {"data", image["data"]}};
  if (!has(member(member(tool.listed, "outputSchema"), "required"), Json("image"))) value.erase("image");
  return block;
}

Json tool_result(const ServedTool& tool, const Terms& terms, Reply reply, const std::string& printed) {
  Json result(Json::value_t::object);
  Json& blocks = result["content"] = Json::array();
  if (!printed.empty()) blocks.push_back(text_block(printed));
  Json value = tool.output == Output::raw ? Json() : std::move(reply.json);
  auto image = take_image(value, tool);
  const Json& given = member(value, "content");
  if (value.size() == 1 && given.is_array() && !tool.listed.contains("outputSchema") &&
      std::ranges::all_of(given, is_block)) {
    for (Json& block : value["content"]) blocks.push_back(block_for(terms, std::move(block)));
  } else if (!value.is_null()) {
    blocks.push_back(text_block(value.is_string() ? value.get<std::string>() : dump(value)));
    if (value.is_object()) result["structuredContent"] = std::move(value);
  }
  if (image) blocks.push_back(std::move(*image));
  if (!reply.bytes.empty()) {
    const auto type = image_media_type(reply.bytes);
    blocks.push_back(type ? media_block(*type, reply.bytes)
                     : is_utf8(reply.bytes)
                         ? text_block(reply.bytes)
                         : text_block(concat('[', reply.bytes.size(), " bytes that are not text]")));
  }
  if (blocks.empty())
    blocks.push_back(text_block(reply.status == 0 ? "Done." : concat("[exit status ", +reply.status, ']')));
  if (reply.status != 0) result["isError"] = true;
  return result;
}

/// The host has checked such a result against the tool's schema, and tool_result() would only repeat it.
bool is_plain_object(const ServedTool& tool, const Unparsed& outcome) {
  const std::string& json = outcome.json;
  return outcome.status == TENON_OK && outcome.bytes.empty() && tool.listed.contains("outputSchema") &&
         json.starts_with('{') && !contains(json, R"("image")") &&
         std::ranges::none_of(std::array{'\n', '\r', '\0'},
                              [&](char it) { return json.find(it) != std::string::npos; });
}

Json plain_result(std::string_view json) {
  Json result(Json::value_t::object);
  Json& block = result["content"][0];
  block["type"] = "text";
  block["text"] = json;
  result["structuredContent"] = verbatim(json);
  return result;
}

}  // namespace

Json block_for(const Terms& terms, Json block) {
  const auto type = text_of(block, "type");
  if (type == "audio" && terms.revision < "2025-03-26")
    return text_block("[a sound, which this client cannot take]");
  if (type == "resource_link" && terms.revision < "2025-06-18") return text_block(text_of(block, "uri"));
  return block;
}

rpc::Outcome list_tools(Endpoint& endpoint, Job& job) {
  TENON_TRY_RPC(catalog, endpoint.catalogs.of(job.rights()));
  std::vector<Json> listed;
  for (const auto& [name, tool] : catalog->tools) listed.push_back(tool.listed);
  return page_of(job, "tools", std::move(listed));
}

rpc::Outcome call_tool(Endpoint& endpoint, Job& job) {
  TENON_TRY_RPC(catalog, endpoint.catalogs.of(job.rights()));
  const auto name = text_of(job.asked().request.params, "name");
  const auto found = catalog->tools.find(name);
  if (found == catalog->tools.end()) {
    return as_fault({Code::not_found, concat("no tool is named '", name, "'"),
                     did_you_mean(name, std::views::keys(catalog->tools), "tools/list shows the tools.")});
  }
  const ServedTool& tool = found->second;
  const Json& arguments = job.asked().param("arguments");
  if (!arguments.is_null() && !arguments.is_object())
    return rpc::refuse(rpc::invalid_params, "the arguments must be an object");

  Result<Json> input = arguments.is_null() ? Json::object() : arguments;
  if (tool.kind == "verb") input = with_checked_paths(job, tool, std::move(*input));
  if (!input) return failure_result(input.error());
  std::string printed;
  const Unparsed outcome = job.call(tool, std::move(*input), &printed);
  if (!tool.read_only) {
    // What a run does between its steps. Without the workspace there is nothing to refresh.
    std::ignore = job.link().use(workspace::refresh, {}, job.rights().options);
    endpoint.listeners.note_change();
  }
  if (printed.empty() && is_plain_object(tool, outcome)) return plain_result(outcome.json);
  auto reply = outcome.parse();
  if (reply) return tool_result(tool, job.asked().terms, std::move(*reply), printed);
  if (auto lack = job.lack()) return tl::unexpected(std::move(*lack));
  return failure_result(reply.error());
}

}  // namespace tenon::mcp
