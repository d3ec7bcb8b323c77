// Tools, and the verbs that an agent may use.
#include <ranges>

#include "methods/methods.hpp"
#include "protocol/message_text.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/image.hpp"

namespace tenon::mcp {
namespace {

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

/// Claude Code and Codex show a model only the structured content, where there is one. So that takes in the
/// text of the other blocks. A picture it cannot take in, and then it goes unless a schema demands it: its
/// JSON is among the blocks.
void keep_blocks_in_sight(const ServedTool& tool, Json& result) {
  const Json& blocks = result["content"];
  if (!result.contains("structuredContent") || blocks.size() < 2) return;
  const Json& schema = member(tool.listed, "outputSchema");
  Json& structure = result["structuredContent"];
  const auto is_text = [](const Json& it) { return text_of(it, "type") == "text"; };
  const bool has_room = !schema.contains("additionalProperties") &&
                        !member(schema, "properties").contains("printed") && !structure.contains("printed");
  if (schema.is_null() && (!has_room || !std::ranges::all_of(blocks, is_text)))
    return void(result.erase("structuredContent"));
  const std::string repeated = dump(structure);
  std::vector<std::string> texts;
  for (const Json& block : blocks) {
    if (text_of(block, "text") != repeated) texts.push_back(block_as_text(block));
  }
  if (has_room) structure["printed"] = join(texts, "\n");
}

Json tool_result(const ServedTool& tool, const Terms& terms, Reply reply, const std::string& printed) {
  Json result(Json::value_t::object);
  Json& blocks = result["content"] = Json::array();
  if (!printed.empty()) blocks.push_back(text_block(printed));
  Json value = tool.output == Output::raw ? Json() : std::move(reply.json);
  auto image = take_image(value, tool);
  if (is_content(value) &&
      (value.contains("structuredContent") || !tool.listed.contains("outputSchema") || reply.status != 0)) {
    for (Json& block : value["content"]) blocks.push_back(block_for(terms, std::move(block)));
    if (!value["structuredContent"].is_null()) blocks.push_back(text_block(dump(value["structuredContent"])));
    if (value["structuredContent"].is_object())
      result["structuredContent"] = std::move(value["structuredContent"]);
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
  keep_blocks_in_sight(tool, result);
  if (blocks.empty())
    blocks.push_back(text_block(reply.status == 0 ? "Done." : concat("[exit status ", +reply.status, ']')));
  if (reply.status != 0) result["isError"] = true;
  return result;
}

/// The host has checked such a result against the tool's schema, and tool_result() would only repeat it.
bool is_plain_object(const ServedTool& tool, const Unparsed& outcome) {
  const std::string& json = outcome.json;
  return outcome.status == TENON_OK && outcome.bytes.empty() && tool.is_checked && json.starts_with('{') &&
         !contains(json, R"("image")") && !contains(json, R"("structuredContent")") &&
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
  TENON_TRY_RPC(catalog, endpoint.catalogs.demanding(job.rights(), std::nullopt));
  std::vector<Json> listed;
  for (const std::string& name : catalog->listed) listed.push_back(catalog->tools.at(name).listed);
  listed.insert(listed.end(), catalog->helpers.begin(), catalog->helpers.end());
  return page_of(job, "tools", std::move(listed));
}

rpc::Outcome call_tool(Endpoint& endpoint, Job& job) {
  const auto called = text_of(job.asked().request.params, "name");
  const Json& given = job.asked().param("arguments");
  const std::string wanted(called == tool_search::call_name ? text_of(given, "name") : called);
  TENON_TRY_RPC(catalog,
                endpoint.catalogs.demanding(
                    job.rights(), called == tool_search::search_name ? std::nullopt : std::optional(wanted)));
  const bool is_helper =
      std::ranges::any_of(catalog->helpers, [&](const Json& it) { return text_of(it, "name") == called; });
  if (is_helper && called == tool_search::search_name)
    return content({text_block(tool_search::answer(catalog->searched, text_of(given, "query")))});
  const auto name = is_helper ? text_of(given, "name") : called;
  // The client's own rules for it go by its name.
  if (is_helper && has(catalog->listed, name))
    return failure_result(
        {Code::validation, concat("'", name, "' is among your tools"), "Call it directly."});
  const auto found = catalog->tools.find(name);
  if (found == catalog->tools.end()) {
    return as_fault({Code::not_found, concat("no tool is named '", name, "'"),
                     did_you_mean(name, std::views::keys(catalog->tools), "tools/list shows the tools.")});
  }
  const ServedTool& tool = found->second;
  const Json& arguments = is_helper ? member(given, "arguments") : given;
  if (!arguments.is_null() && !arguments.is_object())
    return rpc::refuse(rpc::invalid_params, "the arguments must be an object");

  std::string printed;
  const Unparsed outcome = job.call_tool(tool, arguments.is_null() ? Json::object() : arguments, printed);
  if (!tool.read_only) {
    // What a run does between its steps. Without the workspace there is nothing to refresh.
    if (const auto scope = job.rights().scope(job.link()))
      std::ignore = scope->link.use(workspace::refresh, {}, scope->options);
    endpoint.listeners.note_change();
  }
  if (printed.empty() && is_plain_object(tool, outcome)) return plain_result(outcome.json);
  auto reply = outcome.parse();
  if (reply) return tool_result(tool, job.asked().terms, std::move(*reply), printed);
  if (auto lack = job.lack()) return tl::unexpected(std::move(*lack));
  return failure_result(reply.error());
}

}  // namespace tenon::mcp
