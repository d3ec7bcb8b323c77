#include "attendance.hpp"
#include "commands.hpp"
#include "flags.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/image.hpp"
#include "verbs.hpp"

namespace tenon::runs {
namespace {

struct RunInput : ThreadFlags {
  std::vector<std::string> words;
  std::vector<std::string> attach;
  std::optional<std::string> output_schema;

  static constexpr auto fields = std::tuple_cat(
      tenon::fields(
          field("task", &RunInput::words, "What to do; - reads it from stdin").positional().not_empty()),
      ThreadFlags::fields,
      tenon::fields(
          field("attach", &RunInput::attach, "An image or a text file for the model").path().defaulted(),
          field("outputSchema", &RunInput::output_schema, "A file with a JSON Schema for the final answer")
              .path()));
};

Result<model::Part> attachment_from(const std::string& path) {
  TENON_TRY(bytes, read_file(path, std::size_t{5} << 20));
  if (const auto type = image_media_type(bytes))
    return model::Part{.type = model::PartType::image,
                       .text = base64(bytes),
                       .media_type = std::string(*type),
                       .untrusted = true};
  const std::string text = decode_text(std::move(bytes));
  if (contains(text, {"\0", 1}))
    return fail(Code::validation, concat(path, " is neither text nor an image"),
                "Attach text, PNG, JPEG, GIF or WebP.");
  return model::Part{.text = concat("The file ", path, ":\n", as_utf8(text)), .untrusted = true};
}

Result<agent::Outcome> run_task(const RunInput& input, Call& call) {
  TENON_TRY(words, input.words == std::vector<std::string>{"-"} ? call.read_all().map(decode_text)
                                                                : join(input.words, " "));
  if (trim(words).empty())
    return fail(Code::validation, "the task is empty", "Say what the agent should do.");
  TENON_TRY(command, expand_command(call, words));
  TENON_TRY(task, input.task(command.value_or(std::move(words))));
  TENON_TRY(thread, input.chosen_thread(call));
  task.thread = std::move(thread);
  for (const auto& path : input.attach) {
    TENON_TRY(part, attachment_from(path));
    task.attachments.push_back(std::move(part));
  }
  if (input.output_schema) {
    TENON_TRY(text, read_text(*input.output_schema));
    TENON_TRY(schema, parse_json(text, *input.output_schema, {.comments = true}));
    task.output_schema = std::move(schema);
  }
  return attend_whole(call, agent::run_service.name, encode(task));
}

}  // namespace

void add_run_verb(Module& module) {
  module.verb("run", "Have an agent do a task, and check its work", run_task)
      .output(Output::events)
      .set("priority", 21);
}

}  // namespace tenon::runs
