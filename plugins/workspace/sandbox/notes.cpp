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

/// Programs print a path as it was typed, and the command may have changed its folder by then.
std::vector<std::string> Notes::folders() const {
  std::vector<std::string> found = folders_entered(job_.command, start_);
  if (!end_.empty()) found.insert(found.begin(), end_);
  if (!has(found, start_)) found.push_back(start_);
  return found;
}

void Notes::add_refusal(std::string_view message, std::string_view hint) {
  explained_.emplace(hint);
  add(message, hint);
}

void Notes::explain_first_refused(const std::vector<std::string>& paths) {
  const auto bases = folders();
  for (const std::string& path : paths) {
    for (const std::string& folder : bases) {
      const auto decision = call_.use(workspace::decide, {normal_path(path, folder), true}, job_.options);
      if (decision && !decision->allowed) {
        if (!explained_.contains(decision->hint)) add_refusal(decision->reason, decision->hint);
        return;
      }
      if (path.starts_with('/')) break;
    }
  }
}

void Notes::add_ending(const control::Message& ending) {
  end_ = ending.folder.data();
  for (RefusalScanner& scanner : scanners_) {
    scanner.feed("\n");
    for (const std::string& line : scanner.take()) explain_first_refused(paths_named_in(line));
  }
  if (const std::string root = call_.instance().root();
      changes_stash(job_.command) &&
      std::ranges::all_of(folders(), [&](auto& each) { return lies_in(each, root); }))
    explain_first_refused({root + "/.git"});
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
  if (ending.out_of_disk) {
    add("the disk is nearly full, so every process in the sandbox was killed",
        "Remove what the command wrote. The user can lower the setting sandbox.minFreeDiskMiB.");
  }
  if (ending.timed_out) {
    add(concat("the command timed out after ", duration_text(job_.timeout_ms),
               ", so every process in the sandbox was killed"),
        "Give it a longer timeout, or raise the setting sandbox.timeoutSeconds.");
  }
}

}  // namespace tenon::sandbox
