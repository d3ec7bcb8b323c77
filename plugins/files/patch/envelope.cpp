// The `*** Begin Patch` envelope.
#include "patch/reader.hpp"

namespace tenon::files {
namespace {

bool at_envelope_body(const PatchReader& reader) {
  return !reader.done() && is_hunk_line(reader.peek()) &&
         (!reader.peek().starts_with('\\') || reader.peek().starts_with("\\ No"));
}

/// Empty lines at its end only set it off from what follows.
void read_envelope_body(PatchReader& reader, Hunk& hunk) {
  std::size_t blanks = 0;
  for (; at_envelope_body(reader); reader.take()) {
    blanks = reader.peek().empty() ? blanks + 1 : 0;
    add_hunk_line(hunk, reader.peek());
  }
  hunk.lines.resize(hunk.lines.size() - blanks);
}

Result<> read_added_file(PatchReader& reader, FilePatch& patch) {
  Hunk hunk{.start = 0};
  read_envelope_body(reader, hunk);
  for (HunkLine& line : hunk.lines) {
    if (line.sign == ' ' && line.text == "\n") line.sign = '+';
    if (line.sign != '+')
      return reader.fault(concat("a line of the new file ", patch.paths[0], " above has no +"),
                          "Start each line of a new file with +.");
  }
  if (!hunk.lines.empty()) patch.hunks.push_back(std::move(hunk));
  return {};
}

Result<> read_updated_file(PatchReader& reader, FilePatch& patch) {
  if (const auto to = reader.take_after("*** Move to:")) {
    patch.verb = Verb::rename;
    patch.to = trim(*to);
  }
  while (reader.peek().starts_with("@@") || at_envelope_body(reader)) {
    Hunk hunk{.headings_bind = true};
    if (reader.peek().starts_with("@@ -") && contains(reader.peek().substr(2), "@@")) {
      TENON_TRY(numbered, read_unified_hunk(reader, false));
      hunk = std::move(numbered);
    } else {
      while (const auto heading = reader.take_after("@@")) {
        const auto text = trim(heading->substr(0, heading->size() - (heading->ends_with("@@") ? 2 : 0)));
        if (!text.empty()) hunk.headings.emplace_back(text);
      }
      read_envelope_body(reader, hunk);
      hunk.at_end |= hunk.only_adds() && hunk.headings.empty();
    }
    hunk.at_end |= reader.take_after("*** End of File").has_value();
    if (!hunk.lines.empty()) patch.hunks.push_back(std::move(hunk));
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
