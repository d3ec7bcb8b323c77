// The `*** Begin Patch` envelope.
#include "patch/names.hpp"
#include "patch/reader.hpp"

namespace tenon::files {
namespace {

bool at_envelope_body(const PatchReader& reader) {
  return !reader.done() && is_hunk_line(reader.peek()) &&
         (!reader.peek().starts_with('\\') || reader.peek().starts_with("\\ No"));
}

/// Empty lines at its end only set it off from what follows. Gives their number.
std::size_t read_envelope_body(PatchReader& reader, Hunk& hunk) {
  std::size_t blanks = 0;
  for (; at_envelope_body(reader); reader.take()) {
    blanks = reader.peek().empty() ? blanks + 1 : 0;
    add_hunk_line(hunk, reader.peek());
  }
  hunk.lines.resize(hunk.lines.size() - blanks);
  return blanks;
}

/// Takes a unified diff's header that only repeats the envelope's.
void skip_repeated_header(PatchReader& reader, const FilePatch& patch) {
  if (reader.peek().starts_with("--- ") && reader.peek(1).starts_with("+++ ") &&
      may_name(reader.peek().substr(4), patch.paths[0]) && reader.peek(1) != "+++ /dev/null" &&
      may_name(reader.peek(1).substr(4), patch.to.empty() ? patch.paths[0] : patch.to)) {
    reader.take();
    reader.take();
  }
}

Result<> read_added_file(PatchReader& reader, FilePatch& patch) {
  skip_repeated_header(reader, patch);
  reader.take_after("@@");
  Hunk hunk{.start = 0};
  read_envelope_body(reader, hunk);
  if (!sign_empty_lines(hunk))
    return reader.fault(concat("a line of the new file ", patch.paths[0], " above has no +"),
                        "Start each line of a new file with +.");
  reader.take_after("*** End of File");
  if (!hunk.lines.empty()) patch.hunks.push_back(std::move(hunk));
  return {};
}

/// For added lines with neither context nor heading. They go to the end, unless something says otherwise.
Result<> anchor_addition(const PatchReader& reader, FilePatch& patch, Hunk& hunk, std::size_t blanks) {
  const auto is_context = [](const HunkLine& line) { return line.sign == ' '; };
  if (!patch.hunks.empty() && std::ranges::all_of(patch.hunks.back().lines, is_context)) {
    const auto added = std::exchange(hunk, std::move(patch.hunks.back())).lines;
    hunk.lines.insert(hunk.lines.end(), added.begin(), added.end());
    patch.hunks.pop_back();
  } else if (blanks > 0) {
    hunk.lines.push_back({' ', "\n"});
    hunk.doubtful_context = true;
  } else if (reader.peek().starts_with("@@")) {
    return reader.fault("the hunk above only adds lines, and nothing says where",
                        "Add the lines before and after them as context.");
  } else {
    hunk.at_end = true;
  }
  return {};
}

Result<> read_envelope_hunk(PatchReader& reader, FilePatch& patch) {
  if (reader.peek().starts_with("@@ -") && contains(reader.peek().substr(2), "@@"))
    return read_unified_hunk(reader, patch, false);
  Hunk hunk{.headings_bind = true};
  while (const auto heading = reader.take_after("@@")) {
    const auto text = trim(heading->substr(0, heading->size() - (heading->ends_with("@@") ? 2 : 0)));
    if (!text.empty()) hunk.headings.emplace_back(text);
  }
  const auto blanks = read_envelope_body(reader, hunk);
  if (hunk.lines.empty()) return {};
  if (hunk.only_adds() && hunk.headings.empty() && !hunk.at_end &&
      !reader.peek().starts_with("*** End of File"))
    TENON_CHECK(anchor_addition(reader, patch, hunk, blanks));
  patch.hunks.push_back(std::move(hunk));
  return {};
}

Result<> read_updated_file(PatchReader& reader, FilePatch& patch) {
  if (const auto to = reader.take_after("*** Move to:")) {
    patch.verb = Verb::rename;
    patch.to = trim(*to);
  }
  skip_repeated_header(reader, patch);
  while (reader.peek().starts_with("@@") || at_envelope_body(reader)) {
    const auto before = patch.hunks.size();
    TENON_CHECK(read_envelope_hunk(reader, patch));
    if (reader.take_after("*** End of File") && patch.hunks.size() > before) patch.hunks.back().at_end = true;
  }
  if (patch.hunks.empty() && patch.verb == Verb::update)
    return reader.fault(concat("nothing is changed in ", patch.paths[0]), sign_hint);
  return {};
}

Result<FilePatch> read_enveloped_file(PatchReader& reader) {
  FilePatch patch;
  const auto starts = [&](std::string_view header, Verb verb) {
    const auto path = reader.take_after(header);
    if (path) patch = {verb, {std::string(trim(*path))}};
    return path.has_value();
  };
  if (starts("*** Add File:", Verb::add)) {
    TENON_CHECK(read_added_file(reader, patch));
  } else if (starts("*** Update File:", Verb::update)) {
    TENON_CHECK(read_updated_file(reader, patch));
  } else if (!starts("*** Delete File:", Verb::remove)) {
    return reader.fault(
        "it is neither a file's header nor a line of a hunk",
        concat("Headers are *** Add File:, *** Update File: and *** Delete File:. ", sign_hint));
  }
  return patch;
}

}  // namespace

Result<std::vector<FilePatch>> read_envelope(PatchReader& reader) {
  std::vector<FilePatch> patches;
  bool inside = false;
  while (!reader.done()) {
    const auto line = trim(reader.peek());
    const bool border = line == envelope_start || line == "*** End Patch";
    if (!inside && !border && line.starts_with("*** "))
      return reader.fault("it is outside the envelope", "Put *** End Patch after the last file.");
    if (!inside && (line.starts_with("diff --git ") || line.starts_with("+++ ") || line.starts_with("@@")))
      return reader.fault("it is part of a diff outside the envelope", one_form_hint);
    if (border) inside = line == envelope_start;
    if (border || !inside || line.empty()) {
      reader.take();
      continue;
    }
    TENON_TRY(patch, read_enveloped_file(reader));
    patches.push_back(std::move(patch));
  }
  if (inside)
    return reader.fault("it ends without *** End Patch, so it may be cut short", "Send the whole patch.");
  return patches;
}

}  // namespace tenon::files
