// The tools, prompts and resources that MCP's conformance suite asks for, and a few for our own tests.
#include <future>

#include "tenon/contracts/asking.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/mcp.hpp"
#include "tenon/support/file.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using namespace std::literals;

namespace {

constexpr auto picture = "\x89PNG\r\n\x1A\n\0\0\0\rIHDR"sv;
constexpr auto sound = "RIFF\x24\0\0\0WAVEfmt "sv;

Json embedded(std::string_view uri, std::string_view text) {
  return {{"type", "resource"}, {"resource", {{"uri", uri}, {"mimeType", "text/plain"}, {"text", text}}}};
}

Json one_field(const char* name, const char* type = "string") {
  return {{"type", "object"}, {"properties", {{name, {{"type", type}}}}}, {"required", {name}}};
}

using Body = std::function<Result<Json>(const Json& input, Call&)>;

Declaration<Json> add_tool(Module& module, const char* name, const Body& body) {
  return module.tool(name, "A fixture", [body](const Json& input, Call& call) { return body(input, call); });
}

Body giving(const Json& result) {
  return [result](const Json&, Call&) -> Result<Json> { return result; };
}

Body eliciting(const Json& schema, const char* name = "input") {
  return [=](const Json& input, Call& call) -> Result<Json> {
    TENON_TRY(answer, asking::elicit(call, text_of(input, "message", "Please answer"), schema, name));
    return concat("Elicitation completed: action=", name_of(answer.action),
                  ", content=", dump(encode(answer.content)));
  };
}

Result<Json> sampling(const Json& input, Call& call) {
  TENON_TRY(text, asking::sample(call, text_of(input, "prompt", "What is the capital of France?"), 100));
  return "LLM response: " + text;
}

Result<Json> logging(const Json& /*input*/, Call& call) {
  mcp::report(call, "debug", "Tool is about to start");
  for (const char* line : {"Tool execution started", "Tool processing data", "Tool execution completed"})
    mcp::report(call, "info", line);
  return "Logged";
}

void add_content_tools(Module& module) {
  const Json image = mcp::media_block("image/png", picture);
  const Json resource = embedded("test://embedded-resource", "An embedded resource.");
  add_tool(module, "test_simple_text", giving("This is a simple text response for testing."));
  add_tool(module, "test_image_content", giving(mcp::content({image})));
  add_tool(module, "test_audio_content", giving(mcp::content({mcp::media_block("audio/wav", sound)})));
  add_tool(module, "test_embedded_resource", giving(mcp::content({resource})));
  add_tool(module, "test_multiple_content_types",
           giving(mcp::content({mcp::text_block("Three:"), image, resource})));
  add_tool(module, "test_error_handling", [](const Json&, Call&) -> Result<Json> {
    return fail(Code::conflict, "this tool always fails", "Use another.");
  });
  add_tool(module, "test_tool_with_logging", logging);
  add_tool(module, "test_logging_tool", logging);
  add_tool(module, "test_tool_with_progress", [](const Json&, Call& call) -> Result<Json> {
    for (const double done : {0, 50, 100}) {
      mcp::report_progress(call, done, 100);
      // The official client drops progress that arrives together with the result.
      std::this_thread::sleep_for(50ms);
    }
    return "Progressed";
  });
  add_tool(module, "test_header_echo", [](const Json& input, Call&) -> Result<Json> { return input; })
      .input_schema(
          R"({"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}})"_json);
}

void add_asking_tools(Module& module) {
  add_tool(module, "test_sampling", sampling);
  add_tool(module, "test_missing_capability", sampling);
  add_tool(module, "test_input_required_result_sampling", sampling);
  add_tool(module, "test_elicitation", eliciting(R"({"type": "object", "required": ["username", "email"],
    "properties": {"username": {"type": "string"}, "email": {"type": "string"}}})"_json));
  add_tool(module, "test_elicitation_sep1034_defaults", eliciting(R"({"type": "object", "properties": {
    "name": {"type": "string", "default": "John Doe"},
    "age": {"type": "integer", "default": 30},
    "score": {"type": "number", "default": 95.5},
    "status": {"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
    "verified": {"type": "boolean", "default": true}}})"_json));
  add_tool(module, "test_elicitation_sep1330_enums", eliciting(R"({"type": "object", "properties": {
    "untitledSingle": {"type": "string", "enum": ["option1", "option2", "option3"]},
    "titledSingle": {"type": "string", "oneOf": [{"const": "value1", "title": "A"}, {"const": "value2", "title": "B"}]},
    "legacyEnum": {"type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["A", "B", "C"]},
    "untitledMulti": {"type": "array", "items": {"type": "string", "enum": ["option1", "option2", "option3"]}},
    "titledMulti": {"type": "array",
                    "items": {"anyOf": [{"const": "value1", "title": "A"}, {"const": "value2", "title": "B"}]}}}})"_json));
  add_tool(module, "test_streaming_elicitation", eliciting(one_field("name")));
  add_tool(module, "test_input_required_result_elicitation", eliciting(one_field("name"), "user_name"));
  add_tool(module, "test_input_required_result_tampered_state", eliciting(one_field("ok", "boolean")));
  add_tool(module, "test_input_required_result_request_state", [](const Json&, Call& call) -> Result<Json> {
    TENON_CHECK(asking::elicit(call, "Please confirm", one_field("ok", "boolean"), "confirm"));
    return "state-ok";
  });
  add_tool(module, "test_input_required_result_multi_round", [](const Json&, Call& call) -> Result<Json> {
    const int runs = ++call.state<std::atomic<int>>();
    TENON_TRY(first, asking::elicit(call, "Your name?", one_field("name"), "step1"));
    TENON_TRY(second, asking::elicit(call, "Your colour?", one_field("color"), "step2"));
    return Json{{"runs", runs}, {"first", encode(first)}, {"second", encode(second)}};
  });
  const asking::Needs all{{"user_name", asking::form("Your name?", one_field("name"))},
                          {"greeting", asking::completion("Generate a greeting", 50)},
                          {"client_roots", {std::string(asking::roots_method)}}};
  add_tool(module, "test_input_required_result_multiple_inputs",
           [all](const Json&, Call& call) { return asking::ask_caller(call, all); });
  add_tool(module, "test_input_required_result_list_roots",
           [all](const Json&, Call& call) { return asking::ask_caller(call, {*all.find("client_roots")}); });
  add_tool(module, "test_input_required_result_capabilities", [all](const Json&, Call& call) {
    auto possible = all;
    std::erase_if(possible, [&](const auto& it) { return !asking::caller_answers(call, it.second.method); });
    return asking::ask_caller(call, possible);
  });
}

/// Replacing the manifest of the module `shifting` has the host reload it.
Result<Json> reload_neighbour(const Json& /*input*/, Call& call) {
  const auto manifest = call.instance().folder().parent_path() / "shifting/module.json";
  TENON_TRY(text, read_file(manifest));
  TENON_CHECK(replace_file(manifest, text + ' ', {.durable = false}));
  return "Reloading";
}

struct Located {
  std::string file;
  static constexpr auto fields = tenon::fields(field("file", &Located::file).path());
};

void add_other_calls(Module& module) {
  add_tool(module, "test_trigger_tool_change", reload_neighbour);
  add_tool(module, "test_trigger_prompt_change", reload_neighbour);
  add_tool(module, "guarded", giving("It ran")).needs_approval();
  add_tool(module, "count_up",
           [](const Json&, Call& call) -> Result<Json> { return ++call.state<std::atomic<int>>(); });
  add_tool(module, "wait_for_cancellation", [](const Json&, Call& call) -> Result<Json> {
    std::promise<void> cancelled;
    const auto watch = call.on_cancel([&] { cancelled.set_value(); });
    mcp::report(call, "info", "waiting");
    cancelled.get_future().wait();
    TENON_CHECK(replace_file(call.instance().root() / "cancelled", ""));
    return fail(call.proceed().error());
  });
  module
      .verb("fixture locate", "Gives its path argument",
            [](const Located& input, Call&) -> Result<Located> { return input; })
      .audience(Audience::all);
  module
      .action("fixture peek", "Reads its path argument",
              [](const Located& input, Call&) { return read_file(input.file); })
      .audience(Audience::all)
      .read_only();
  module.tool("fixture_scribble", "Writes its path argument",
              [](const Located& input, Call&) { return replace_file(input.file, "scribbled"); });
  module
      .tool("fixture_pass_on", "Gives its path argument to another tool",
            [](const Located& input, Call& call) { return call.call("tool", "fixture_peek", input); })
      .read_only();
  add_tool(module, "asks_within", [](const Json& input, Call& call) -> Result<Json> {
    TENON_CHECK(
        call.use(host::approve, {.reason = "it changes a file", .even_if_typed = is_true(input, "unseen")}));
    return "It ran";
  });
  module
      .verb("fixture caller", "Prints a line, and gives its caller",
            [](const Nothing&, Call& call) -> Result<Caller> {
              call.print("printed\n");
              return call.info().caller;
            })
      .audience(Audience::all)
      .read_only();
  module.verb("fixture staff", "Is for staff", [](const Nothing&, Call&) -> Result<> { return {}; });
}

void add_prompts(Module& module) {
  const auto said = [](const Json& block) { return Json{{"role", "user"}, {"content", block}}; };
  const auto add = [&](const char* name, const Body& body) {
    return module
        .contribute("prompt", name, [body](const Json& input, Call& call) { return body(input, call); })
        .set("description", "A fixture");
  };
  module.data("prompt", "test_simple_prompt",
              encode(mcp::Prompt{"A fixture", {}, "This is a simple prompt for testing."}));
  module.data("prompt", "test_prompt_with_arguments",
              encode(mcp::Prompt{"A fixture",
                                 {{"arg1", "", true, {"paris", "park", "rome"}}, {"arg2", "", true}},
                                 "Prompt with arguments: arg1='{{arg1}}', arg2='{{arg2}}'"}));
  add("test_prompt_with_embedded_resource", [said](const Json& input, Call&) -> Result<Json> {
    return Json::array(
        {said(embedded(text_of(input, "resourceUri"), "Embedded")), said(mcp::text_block("Read it."))});
  }).set("arguments", encode(std::vector<mcp::Argument>{{"resourceUri", "", true}}));
  add("test_prompt_with_image", giving(Json::array({said(mcp::media_block("image/png", picture)),
                                                    said(mcp::text_block("Look at it."))})));
  add("test_input_required_result_prompt", eliciting(one_field("context"), "user_context"));
}

void add_resources(Module& module) {
  const auto add = [&](const char* name, const char* uri, const char* type, const Body& body) {
    module.contribute("resource", name, [body](const Json& input, Call& call) { return body(input, call); })
        .set("uri", uri)
        .set("mimeType", type)
        .set("description", "A fixture");
  };
  module.data(
      "resource", "text",
      encode(mcp::Resource{.uri = "test://static-text", .description = "A fixture", .text = "Static text."}));
  add("binary", "test://static-binary", "image/png", [](const Json&, Call& call) -> Result<Json> {
    call.attach(std::string(picture));
    return "";
  });
  add("watched", "test://watched-resource", "text/plain",
      [](const Json&, Call& call) -> Result<Json> { return concat(call.state<std::atomic<int>>().load()); });
  add("data", "test://template/{id}/data", "application/json",
      [](const Json& query, Call&) -> Result<Json> { return dump(query["variables"]); });
  module.contribute("completer", "data",
                    [](const mcp::Completing& typed, Call&) -> Result<std::vector<std::string>> {
                      return std::vector{typed.value + '1', typed.value + '2'};
                    });
}

}  // namespace

TENON_MODULE(module) {
  module.state<std::atomic<int>>();
  add_content_tools(module);
  add_asking_tools(module);
  add_other_calls(module);
  add_prompts(module);
  add_resources(module);
}
