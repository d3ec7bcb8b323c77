#include "notes.hpp"

#include "view/paths.hpp"

namespace tenon::sandbox {
namespace {

std::string duration_text(std::uint32_t milliseconds) {
  return milliseconds % 1000 == 0 ? concat(milliseconds / 1000, " s") : concat(milliseconds, " ms");
}

}  // namespace

void Notes::add(std::string_view message, std::string_view hint) {
  notes_.push_back(concat("tenon: ", message, '\n', hint.empty() ? "" : concat("hint: ", hint, '\n')));
}

std::optional<workspace::Decision> Notes::refusal_in(std::string_view line) const {
  // Programs print a path as it was typed, and the command may have changed its folder by then.
  std::vector<std::string> folders = folders_entered(job_.command, start_);
  if (!end_.empty()) folders.insert(folders.begin(), end_);
  if (!has(folders, start_)) folders.push_back(start_);
  // Many things deny a permission. Only where a file is hidden is it a rule.
  const bool denied = contains(line, "ermission denied");
  for (const std::string& path : paths_named_in(line)) {
    for (const std::string& folder : folders) {
      auto decision = call_.use(workspace::decide, {normal_path(path, folder), true}, job_.options);
      if (decision && !decision->allowed && (!denied || decision->access == workspace::Access::hidden)) {
        return std::move(*decision);
      }
      if (path.starts_with('/')) break;
    }
  }
  return std::nullopt;
}

void Notes::explain_refusals() {
  for (RefusalScanner& scanner : scanners_) {
    for (const std::string& line : scanner.take()) {
      const auto refusal = refusal_in(line);
      if (refusal && explained_.insert(concat(refusal->rule, '\n', refusal->hint)).second) {
        add(refusal->reason, refusal->hint);
      }
    }
  }
}

void Notes::add_ending(const control::Message& ending) {
  end_ = ending.folder.data();
  for (RefusalScanner& scanner : scanners_) scanner.feed("\n");
  explain_refusals();
  const Settings& settings = call_.state<Settings>();
  if (ending.out_of_memory) {
    add(concat("the sandbox used more than ", settings.memory_bytes() >> 20,
               " MiB of memory, so its largest process was killed"),
        "Do less at once, or raise the setting sandbox.memoryMiB.");
  }
  if (ending.too_many_tasks) {
    add(concat("the sandbox had more than ", settings.max_processes,
               " processes and threads, so all were killed"),
        "Run fewer at once, or raise the setting sandbox.maxProcesses.");
  }
  if (ending.timed_out) {
    add(concat("the command timed out after ", duration_text(job_.timeout_ms),
               ", so every process in the sandbox was killed"),
        "Give it a longer timeout, or raise the setting sandbox.timeoutSeconds.");
  }
}

}  // namespace tenon::sandbox
