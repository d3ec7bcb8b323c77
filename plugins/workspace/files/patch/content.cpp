#include "patch/content.hpp"

#include "common/digest.hpp"
#include "patch/binary.hpp"
#include "patch/placement.hpp"
#include "tenon/support/encoding.hpp"
#include "text/restyle.hpp"

namespace tenon::files {
namespace {

template <class Predicate>
bool any_line(const FilePatch& patch, Predicate holds) {
  return std::ranges::any_of(patch.hunks,
                             [&](const Hunk& hunk) { return std::ranges::any_of(hunk.lines, holds); });
}

std::string_view text_between(const Lines& lines, std::size_t first, std::size_t end) {
  return first == end ? "" : std::string_view(lines[first].begin(), lines[end - 1].end());
}

std::optional<std::string> patch_bytes(std::string_view bytes, const FilePatch& patch) {
  const Lines lines = lines_of(bytes);
  const auto placed = place_hunks(lines, patch.hunks, [](std::string_view line) { return line; });
  if (!placed) return std::nullopt;
  std::string result;
  std::size_t copied = 0;
  for (const auto& [start, end, steps] : *placed) {
    result += text_between(lines, copied, start);
    for (const HunkLine& line : steps) {
      if (line.sign == '-') continue;
      if (!result.empty() && !result.ends_with('\n')) return std::nullopt;
      result += line.text;
    }
    if (end < lines.size() && !result.empty() && !result.ends_with('\n')) return std::nullopt;
    copied = end;
  }
  return result.append(text_between(lines, copied, lines.size()));
}

/// Whether git made the patch from these very bytes. Models invent `index` lines too.
bool is_blob(std::string_view bytes, std::string_view id) {
  return id.size() >= 4 && (blob_id(bytes).starts_with(id) || blob_id<Sha256>(bytes).starts_with(id));
}

std::string_view bare_line(std::string_view line) {
  return without_mark(without_ending(line));
}

/// Appends what a hunk makes of `lines`, all of which have an ending.
Result<> append_styled(std::string& result, const Lines& lines, const Placed& placed, bool keep_endings) {
  std::size_t next = placed.start;
  const auto& steps = placed.lines;
  for (auto step = steps.begin(); step != steps.end();) {
    for (; step != steps.end() && step->sign == ' '; ++step) result += lines[next++];
    const std::size_t first = next;
    std::string added;
    for (; step != steps.end() && step->sign != ' '; ++step) {
      if (step->sign == '-') {
        ++next;
      } else {
        added += concat(bare_line(step->text), keep_endings && step->text.ends_with("\r\n") ? "\r\n" : "\n");
      }
    }
    const auto ending = lines.empty() ? "\n" : ending_of(lines[std::max<std::size_t>(next, 1) - 1]);
    TENON_TRY(styled, restyle(text_between(lines, first, next), added, ending));
    result += styled;
  }
  return {};
}

Result<std::string> patch_text(std::string_view bytes, const FilePatch& patch, bool keep_endings) {
  Document document = Document::parse(bytes);
  bool open_end = !document.body.empty() && !document.body.ends_with('\n');
  const bool final_return = document.body.ends_with('\r');
  if (open_end) document.body += final_return ? "\n" : ending_near(document.body, document.body.size());
  const Lines lines = lines_of(document.body);
  const std::string shown = legible(document.body);
  Lines keys = lines_of(shown);
  for (auto& key : keys) key = bare_line(key);
  TENON_TRY(all_placed, place_hunks(keys, patch.hunks, bare_line));

  std::string result;
  std::size_t copied = 0;
  for (const Placed& placed : all_placed) {
    result += text_between(lines, copied, placed.start);
    TENON_CHECK(append_styled(result, lines, placed, keep_endings));
    copied = placed.end;
  }
  result += text_between(lines, copied, lines.size());
  // The file's last line stays as it was, with or without an ending, unless the patch speaks of that.
  if (any_line(patch, [](const HunkLine& line) { return !line.text.ends_with('\n'); }))
    open_end =
        any_line(patch, [](const HunkLine& line) { return line.sign != '-' && !line.text.ends_with('\n'); });
  if (open_end && !result.empty())
    result.resize(result.size() - (final_return ? 1 : ending_of(result).size()));
  TENON_CHECK(check_no_byte_is_lost(document.body, result));
  document.body = std::move(result);
  return document.body.empty() ? "" : document.bytes();
}

Result<std::string> patch_lines(std::string_view bytes, const FilePatch& patch) {
  const bool spells_endings =
      any_line(patch, [](const HunkLine& line) { return line.sign != '+' && contains(line.text, "\r"); });
  const bool spells_mark =
      any_line(patch, [](const HunkLine& line) { return line.text.starts_with(byte_order_mark); });
  if (bytes.empty() || spells_endings || spells_mark || is_blob(bytes, patch.old_blob)) {
    if (auto exact = patch_bytes(bytes, patch)) return std::move(*exact);
  }
  return patch_text(bytes, patch, !spells_endings);
}

}  // namespace

Result<std::string> patch_content(std::string_view bytes, const FilePatch& patch) {
  if (!patch.binary.empty()) return apply_binary(bytes, patch.binary);
  if (patch.hunks.empty()) return std::string(bytes);
  TENON_TRY(patched, patch_lines(bytes, patch));
  TENON_CHECK(check_encoding_is_kept(bytes, patched));
  return std::move(patched);
}

}  // namespace tenon::files
