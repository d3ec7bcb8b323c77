#include "notes.hpp"

#include "view/paths.hpp"

namespace tenon::sandbox {
namespace {

using workspace::Access;

bool is_hidden(Access access) {
  return access == Access::hidden;
}

bool is_inside(Access access) {
  return access != Access::outside;
}

bool is_any(Access /*access*/) {
  return true;
}

std::vector<std::string> first_words(std::string_view command) {
  auto words = words_in(command);
  words.resize(std::min<std::size_t>(words.size(), 64));
  return words;
}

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

Notes::Refusal Notes::first_refused(const std::vector<std::string>& paths, bool (*counts)(Access)) const {
  const auto bases = folders();
  for (const std::string& path : paths) {
    for (const std::string& folder : bases) {
      auto decision = call_.use(workspace::decide, {normal_path(path, folder), true}, job_.options);
      if (decision && !decision->allowed && counts(decision->access)) return std::move(*decision);
      if (path.starts_with('/')) break;
    }
  }
  return std::nullopt;
}

Notes::Refusal Notes::refusal_in(std::string_view line) const {
  if (is_about_cover(line)) return cover_in(line);
  // Many things deny a permission. Only where a file is hidden is it a rule.
  if (contains(line, "ermission denied")) return first_refused(paths_named_in(line), is_hidden);
  // Only a mount is busy, and those are all in the workspace.
  if (auto named = first_refused(paths_named_in(line), contains(line, "esource busy") ? is_inside : is_any))
    return named;
  // A program that replaces a file may name only its temporary one.
  return first_refused(first_words(job_.command), is_inside);
}

/// Git names the file from the project root. cp names the copy, which ends as the original does.
Notes::Refusal Notes::cover_in(std::string_view line) const {
  auto sources = folders();
  for (const std::string& word : first_words(job_.command))
    sources.push_back(normal_path(word, sources.front()));
  sources.push_back(call_.instance().root());
  std::vector<std::string> present;
  for (const std::string& path : paths_named_in(line)) {
    for (std::size_t start = 0; start < path.size();
         start = std::min(path.find('/', start), path.size()) + 1) {
      for (const std::string& folder : sources) {
        if (auto whole = normal_path(path.substr(start), folder); is_present(whole))
          present.push_back(std::move(whole));
      }
    }
  }
  auto refusal = first_refused(present, is_hidden);
  if (refusal) {
    refusal->hint = concat("It cannot be compared or copied here, so leave it out: use `tenon git diff`, ",
                           "`git diff -- ':/!", refusal->path, "'` or `tar --exclude`.");
  }
  return refusal;
}

void Notes::explain(const Refusal& refusal) {
  if (refusal && explained_.insert(concat(refusal->rule, '\n', refusal->hint)).second)
    add(refusal->reason, refusal->hint);
}

void Notes::explain_refusals() {
  for (RefusalScanner& scanner : scanners_) {
    for (const std::string& line : scanner.take()) explain(refusal_in(line));
  }
}

void Notes::add_ending(const control::Message& ending) {
  end_ = ending.folder.data();
  for (RefusalScanner& scanner : scanners_) scanner.feed("\n");
  explain_refusals();
  if (const std::string root = call_.instance().root();
      changes_stash(job_.command) &&
      std::ranges::all_of(folders(), [&](auto& each) { return lies_in(each, root); }))
    explain(first_refused({root + "/.git"}, is_any));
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
