#include "text/edits.hpp"

#include <map>

#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"
#include "text/nearest.hpp"
#include "text/restyle.hpp"

namespace tenon::files {
namespace {

std::vector<std::size_t> occurrences(std::string_view text, std::string_view part, bool overlapping) {
  std::vector<std::size_t> found;
  for (auto at = text.find(part); at != std::string_view::npos;
       at = text.find(part, at + (overlapping ? 1 : part.size())))
    found.push_back(at);
  return found;
}

Error ambiguity(std::string_view name, std::string_view text, const std::vector<std::size_t>& offsets) {
  std::vector<std::size_t> lines;
  std::size_t line = 0;
  std::size_t counted = 0;
  for (const auto offset : offsets) {
    line += std::ranges::count(text.substr(counted, offset - counted), '\n');
    counted = offset;
    if (lines.empty() || lines.back() != line) lines.push_back(line);
  }
  return {Code::conflict,
          concat("the old text of ", name, " occurs ", offsets.size(), " times, at ", line_list(lines)),
          "Add the lines around the one that you mean, or set all to replace each."};
}

/// The replacements that are planned for one text, which must outlive it.
class EditRound {
 public:
  explicit EditRound(std::string_view raw) : raw_(raw), plain_(raw) {}

  bool is_empty() const { return splices_.empty(); }

  /// Gives the number of places, which may be 0.
  Result<std::size_t> plan(const Edit& edit, const std::string& name) {
    // An edit that spells out a CR means its line endings as they are.
    const bool literal = contains(edit.old, "\r") && contains(raw_, edit.old);
    const bool converted = !literal && contains(edit.old, "\r\n");
    const std::string old(converted ? PlainText(edit.old).text() : edit.old);
    const std::string fresh(converted ? PlainText(edit.fresh).text() : edit.fresh);
    const std::string_view text = literal ? raw_ : plain_.text();
    const auto found = occurrences(text, old, !edit.all);
    if (found.size() > 1 && !edit.all) return fail(ambiguity(name, text, found));
    for (const auto offset : found) {
      const auto start = literal ? offset : plain_.raw_offset(offset);
      const auto end = literal ? offset + old.size() : plain_.raw_offset(offset + old.size());
      if (may_split_a_character(start) || may_split_a_character(end)) {
        return fail(Code::conflict,
                    concat("the file is not UTF-8, and ", name, " may start or end inside a character"),
                    "Add some of the text before and after it. Nothing was changed.");
      }
      const auto ending = contains(fresh, "\n") ? ending_near(raw_, end - 1) : "";
      TENON_TRY(styled, literal ? fresh : restyle(raw_.substr(start, end - start), fresh, ending));
      TENON_CHECK(add(start, {end, std::move(styled), name}));
    }
    return found.size();
  }

  std::string result() const {
    std::size_t size = raw_.size();
    for (const auto& [start, splice] : splices_) size += splice.text.size() - (splice.end - start);
    std::string text;
    text.reserve(size);
    std::size_t copied = 0;
    for (const auto& [start, splice] : splices_) {
      text.append(raw_, copied, start - copied).append(splice.text);
      copied = splice.end;
    }
    text.append(raw_, copied);
    return text;
  }

 private:
  struct Splice {
    std::size_t end;
    std::string text;
    std::string name;
  };

  /// In Shift JIS, GBK and Big5, a character's second byte can be one of these ASCII ones.
  bool may_split_a_character(std::size_t at) {
    if (at == 0 || at >= raw_.size() || is_ascii(raw_.substr(at - 1, 1)) || raw_[at] < '@' || raw_[at] > '~')
      return false;
    if (!is_foreign_) is_foreign_ = is_in_another_encoding(raw_);
    return *is_foreign_;
  }

  Result<> add(std::size_t start, Splice splice) {
    const auto after = splices_.lower_bound(splice.end);
    if (after != splices_.begin() && std::prev(after)->second.end > start) {
      return fail(Code::conflict, concat(std::prev(after)->second.name, " and ", splice.name, " overlap"),
                  "Join them into one edit.");
    }
    splices_.emplace_hint(after, start, std::move(splice));
    return {};
  }

  std::string_view raw_;
  PlainText plain_;
  std::optional<bool> is_foreign_;
  std::map<std::size_t, Splice> splices_;
};

}  // namespace

Result<Edited> apply_edits(std::string_view bytes, const std::vector<Edit>& edits) {
  // A file without a mark is its own body, and is not copied.
  const bool may_have_a_mark = !is_ascii(bytes.substr(0, 1));
  Document document = may_have_a_mark ? Document::parse(bytes) : Document();
  const std::string_view before = may_have_a_mark ? document.body : bytes;
  std::string between;
  EditRound round(before);
  std::size_t replacements = 0;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    Edit edit = edits[i];
    if (!document.mark.empty() && !without_mark(edit.old).empty())
      edit = {std::string(without_mark(edit.old)), std::string(without_mark(edit.fresh)), edit.all};
    const std::string name = edits.size() == 1 ? "the edit" : concat("edit ", i + 1);
    auto places = round.plan(edit, name);
    if (places == 0U && !round.is_empty()) {
      round = EditRound(between = round.result());
      places = round.plan(edit, name);
    }
    TENON_CHECK(places);
    if (*places == 0) {
      return fail(Code::conflict,
                  concat("the old text of ", name, " is not there. ",
                         nearest_lines(lines_of(before), lines_of(edit.old))),
                  "Copy the text exactly from the file, with its white space. Nothing was changed.");
    }
    replacements += *places;
  }
  Edited edited{round.result(), replacements};
  TENON_CHECK(check_no_byte_is_lost(before, edited.bytes));
  if (!document.mark.empty()) edited.bytes = Document{document.mark, std::move(edited.bytes)}.bytes();
  TENON_CHECK(check_encoding_is_kept(bytes, edited.bytes));
  return edited;
}

}  // namespace tenon::files
