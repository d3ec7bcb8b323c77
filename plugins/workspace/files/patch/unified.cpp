// Unified diffs, with or without git's headers.
#include "patch/binary.hpp"
#include "patch/names.hpp"
#include "patch/reader.hpp"

namespace tenon::files {
namespace {

constexpr const char* binary_hint = "Make the patch with git diff --binary, or copy the file in the shell.";
constexpr const char* hunk_hint = "Start each hunk with a line such as @@ -1,3 +1,4 @@.";

bool starts_with_any(std::string_view line, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); });
}

bool says_binaries_differ(std::string_view line) {
  return line.starts_with("Binary files ") && line.ends_with(" differ");
}

Result<> read_hunks(PatchReader& reader, FilePatch& patch, bool in_git_diff) {
  while (reader.peek().starts_with("@@")) TENON_CHECK(read_unified_hunk(reader, patch, in_git_diff));
  return {};
}

/// Takes one of the lines between `diff --git` and `---`. False if the next line is none of them.
Result<bool> take_git_header(PatchReader& reader, FilePatch& patch) {
  std::optional<std::string_view> mode;
  const auto take_mode = [&](std::string_view label) {
    mode = reader.take_after(label);
    return mode.has_value();
  };
  if (const auto source = reader.take_after("rename from ")) {
    patch.verb = Verb::rename;
    patch.paths = {header_name(*source)};
  } else if (const auto original = reader.take_after("copy from ")) {
    patch.verb = Verb::copy;
    patch.paths = {header_name(*original)};
  } else if (const auto renamed = reader.take_after("rename to ")) {
    patch.to = header_name(*renamed);
  } else if (const auto copied = reader.take_after("copy to ")) {
    patch.to = header_name(*copied);
  } else if (take_mode("new file mode ")) {
    patch.verb = Verb::add;
    patch.executable = trim(*mode).ends_with("755");
  } else if (take_mode("new mode ")) {
    patch.executable = trim(*mode).ends_with("755");
  } else if (take_mode("deleted file mode ")) {
    patch.verb = Verb::remove;
  } else if (const auto index = reader.take_after("index ")) {
    patch.old_blob = index->substr(0, index->find('.'));
    if (contains(*index, " ")) mode = index->substr(index->find(' '));
  } else if (!reader.take_after("old mode ") && !reader.take_after("similarity index ") &&
             !reader.take_after("dissimilarity index ")) {
    return false;
  }
  const auto type = trim(mode.value_or(""));
  patch.link |= type == "120000";
  if (type == "160000")
    return reader.fault("it changes a submodule",
                        "Leave that part out, and ask the user to update the submodule.");
  return true;
}

Result<FilePatch> read_git_file(PatchReader& reader, std::string_view names) {
  FilePatch patch;
  if (auto name = git_header_name(names)) patch.paths = {std::move(*name)};
  for (bool more = true; more;) {
    TENON_TRY(taken, take_git_header(reader, patch));
    more = taken;
  }
  const bool headed = reader.peek().starts_with("--- ") && reader.peek(1).starts_with("+++ ");
  const auto old = headed ? reader.take().substr(4) : "";
  const auto fresh = headed ? reader.take().substr(4) : "";
  if (headed && !reader.peek().starts_with("@@") && patch.verb == Verb::update)
    return reader.fault("no hunk follows the file's name", hunk_hint);
  TENON_CHECK(read_hunks(reader, patch, true));
  if (says_binaries_differ(reader.peek())) {
    if (patch.verb != Verb::remove) return reader.fault("it lacks the content of a binary file", binary_hint);
    reader.take();
  }
  if (reader.take_after("GIT binary patch")) TENON_CHECK(read_binary_hunks(reader, patch));

  if (patch.verb == Verb::update && old == "/dev/null") patch.verb = Verb::add;
  if (patch.verb == Verb::update && fresh == "/dev/null") patch.verb = Verb::remove;
  bool agree = true;
  if (patch.paths.empty() && headed) {
    name_plain_diff(patch, old, fresh);
    agree = contains(names, "\"") || contains(names, patch.paths[0]);
  } else if (headed) {
    agree = may_name(old, patch.paths[0]) && may_name(fresh, patch.to.empty() ? patch.paths[0] : patch.to);
  }
  if (!agree)
    return reader.fault(concat("the --- and +++ lines above name other files than diff --git ", names),
                        "Name the same file in all three lines.");
  if (patch.paths.empty() || patch.to.empty() == (patch.verb == Verb::rename || patch.verb == Verb::copy))
    return reader.fault("the header above does not name its files",
                        "Give both rename from and rename to, or --- and +++ lines.");
  if (patch.verb == Verb::update && patch.hunks.empty() && patch.binary.empty() && !patch.executable)
    return reader.fault(concat("nothing is changed in ", patch.paths[0]),
                        "Send the whole patch, with its hunks.");
  return patch;
}

Result<FilePatch> read_plain_file(PatchReader& reader) {
  FilePatch patch;
  const auto old = reader.take().substr(4);
  const auto fresh = reader.take().substr(4);
  TENON_CHECK(read_hunks(reader, patch, false));
  name_plain_diff(patch, old, fresh);
  return patch;
}

/// The text between and around the files: a commit's message, a code fence, a program's remarks.
class Surroundings {
 public:
  /// Fails for a line that could be a part of the patch, since dropping it would apply only the rest.
  Result<> pass(PatchReader& reader) {
    const auto line = reader.peek();
    if (line.starts_with("diff --cc ") || line.starts_with("diff --combined "))
      return reader.fault("it is the combined diff of a merge", "Make a diff against one parent.");
    if (says_binaries_differ(line)) return reader.fault("it lacks the content of a binary file", binary_hint);
    TENON_CHECK(refuse_lost_section(reader));
    const bool fence = line.starts_with("```");
    const bool commit = (line.starts_with("From ") || line.starts_with("commit ")) &&
                        line.substr(line.find(' ') + 1).find_first_not_of("0123456789abcdef") >= 40 &&
                        line.size() > 40;
    if (commit || line == "-- " || line == "--" || (fence && fenced_)) after_hunks_ = false;
    const bool first = after_hunks_ && !stray_ && !line.empty();
    const bool border =
        starts_with_any(line, {"diff ", "Index: ", "Only in ", "Common subdirectories: ", "*** End "});
    if (fence && !after_hunks_) fenced_ = !fenced_;
    new_commit_ |= commit;
    if (first) stray_ = reader.fault("it is in a hunk, but has no sign", sign_hint).value();
    if (first && !border && (cut_short_ || (!counted_ && line.starts_with('\t')))) return fail(*stray_);
    const bool hunk = line.starts_with("@@");
    if (after_hunks_ && (hunk || line.starts_with('+') || line.starts_with('-'))) return fail(*stray_);
    if (hunk)
      return reader.fault("no file is named before this hunk",
                          "Put --- a/FILE and +++ b/FILE lines above it.");
    reader.take();
    return {};
  }

  void note(FilePatch& patch) {
    patch.starts_commit = std::exchange(new_commit_, false);
    after_hunks_ = true;
    cut_short_ = patch.cut_short;
    counted_ = patch.counted;
    stray_.reset();
  }

 private:
  static Result<> refuse_lost_section(const PatchReader& reader) {
    const auto line = reader.peek();
    if (line.starts_with("--- ") && reader.peek(1).starts_with("+++ "))
      return reader.fault("no hunk follows the file's name", hunk_hint);
    if (starts_with_any(line, {"--- a/", "--- /dev/null", "+++ b/", "+++ /dev/null"}))
      return reader.fault("half of a file's header is missing", "Put --- a/FILE right above +++ b/FILE.");
    if (line.starts_with("rename from ") && reader.peek(1).starts_with("rename to "))
      return reader.fault("a rename lacks its header", "Put diff --git a/OLD b/NEW above it.");
    if (starts_with_any(line, {"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"}) ||
        (line == "***************" && reader.peek(1).starts_with("*** ")))
      return reader.fault("it belongs to another form of patch", one_form_hint);
    return {};
  }

  bool cut_short_ = false;
  bool counted_ = false;
  bool after_hunks_ = false;
  bool fenced_ = false;
  bool new_commit_ = false;
  std::optional<Error> stray_;
};

}  // namespace

Result<std::vector<FilePatch>> read_unified(PatchReader& reader) {
  std::vector<FilePatch> patches;
  Surroundings surroundings;
  while (!reader.done()) {
    const auto names = reader.take_after("diff --git ");
    if (!names && !at_file_header(reader)) {
      TENON_CHECK(surroundings.pass(reader));
      continue;
    }
    TENON_TRY(patch, names ? read_git_file(reader, *names) : read_plain_file(reader));
    if (patch.verb == Verb::add) std::ranges::for_each(patch.hunks, sign_empty_lines);
    surroundings.note(patch);
    patches.push_back(std::move(patch));
  }
  return patches;
}

}  // namespace tenon::files
