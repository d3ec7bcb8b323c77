#include "attendance.hpp"
#include "batch_file.hpp"
#include "narration.hpp"
#include "tenon/support/file.hpp"
#include "verbs.hpp"

namespace tenon::runs {
namespace {

struct BatchInput : RunFlags {
  std::string file;
  bool stop_on_failure = false;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("file", &BatchInput::file, "One task a line, or JSON").positional().path(),
                    field("stopOnFailure", &BatchInput::stop_on_failure,
                          "Skips the rest once a task does not complete")),
      RunFlags::fields);
};

struct BatchRow {
  std::string task;
  std::string status = "skipped";
  std::optional<std::string> run;
  std::optional<std::string> reason;
  static constexpr auto fields =
      tenon::fields(field("task", &BatchRow::task), field("status", &BatchRow::status),
                    field("runId", &BatchRow::run), field("reason", &BatchRow::reason));
};

std::string summary_text(const std::vector<BatchRow>& rows, std::size_t completed,
                         const model::Usage& usage) {
  std::string text = "\n";
  for (const auto& [task, status, id, reason] : rows)
    text += concat(id.value_or(std::string(12, ' ')), "  ", status, std::string(15 - status.size(), ' '),
                   one_line(task, 60), '\n');
  return printable(concat(text, completed, " of ", rows.size(), " completed", usage_words(usage), ".\n"));
}

Result<> run_batch(const BatchInput& input, Call& call) {
  TENON_TRY(text, read_text(input.file));
  if (!contains(text, "\n")) std::ranges::replace(text, '\r', '\n');
  TENON_TRY(tasks, read_batch(as_utf8(std::move(text)), input.file, input));
  for (const auto& task : tasks) TENON_CHECK(call.use(model::resolve, {task.model}));
  std::vector<BatchRow> rows;
  std::size_t completed = 0;
  model::Usage usage;
  for (const auto& task : tasks) {
    const bool skipped = call.cancelled() || (input.stop_on_failure && completed < rows.size());
    BatchRow& row = rows.emplace_back(BatchRow{task.text});
    if (skipped) continue;
    if (call.wants_text())
      call.print_error(
          printable(concat("== ", rows.size(), " of ", tasks.size(), ": ", one_line(task.text, 100), '\n')));
    const auto outcome = attend(call, agent::run_service.name, encode(task));
    row.status = name_of(outcome ? outcome->status : agent::Status::failed);
    row.reason = outcome ? outcome->reason : outcome.error().message;
    if (!outcome) call.log_error(outcome.error().message);
    if (!outcome) continue;
    row.run = outcome->run;
    usage += outcome->usage;
    completed += outcome->status == agent::Status::completed ? 1 : 0;
  }
  if (completed < rows.size()) call.set_status(1);
  if (call.wants_text()) call.print(summary_text(rows, completed, usage));
  call.emit({{"type", "batchFinished"},
             {"runId", nullptr},
             {"tasks", encode(rows)},
             {"completed", completed},
             {"usage", encode(usage)}});
  return {};
}

}  // namespace

void add_batch_verb(Module& module) {
  module.verb("batch", "Run the tasks in a file, one after the other", run_batch).output(Output::events);
}

}  // namespace tenon::runs
