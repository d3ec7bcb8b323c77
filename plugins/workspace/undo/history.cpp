#include "undo/history.hpp"

#include "disk/records.hpp"

namespace tenon::workspace {
namespace {

constexpr std::string_view undo_log_mark = "tenon undo log 1\n";

}  // namespace

std::pair<off_t, off_t> span_of(const Original& copy) {
  const auto numbers = split(copy.place, ' ');
  return {static_cast<off_t>(number_in(numbers.front())), static_cast<off_t>(number_in(numbers.back()))};
}

History::History(const Layout& layout, std::string_view id)
    : id_(id), folder_(concat(layout.project_state(), "/undo/", digest(id))) {}

Result<Edits> History::read() const {
  if (!stamp_of(log())) {
    return fail(Code::not_found, concat("nothing is kept to undo '", id_, "' in this project"),
                "Check the id, and run this in the project where it ran.");
  }
  TENON_TRY(text, read_file(log(), std::size_t{1} << 30));
  TENON_TRY(kept, after_mark(text, undo_log_mark, log()));
  Edits edits;
  for (const auto& [path, source, place, mode, left, mixed] : parse_records<6>(kept)) {
    edits[path] = {
        {enum_named<Source>(source).value_or(Source::lost), place, static_cast<mode_t>(number_in(mode))},
        left,
        !mixed.empty()};
  }
  return edits;
}

Result<> History::append(std::string_view records) const {
  TENON_TRY(text, read_file(log(), std::size_t{1} << 30));
  TENON_TRY(kept, after_mark(text, undo_log_mark, log()));
  const bool marked = text.starts_with(undo_log_mark);
  std::size_t whole = marked ? undo_log_mark.size() : 0;
  for (const auto& fields : parse_records<6>(kept)) whole += record_text(fields).size();
  const Descriptor file = open_exact(log(), O_WRONLY | O_APPEND);
  if (!file || ::ftruncate(file.get(), static_cast<off_t>(whole)) != 0)
    return fail(system_error("write", log()));
  if (!marked) TENON_CHECK(write_all(file.get(), undo_log_mark, log()));
  return write_all(file.get(), records, log());
}

std::string History::record(const std::string& path, const Edit& edit) {
  const auto& [source, place, mode] = edit.original;
  return record_text<6>({path, std::string(name_of(source)), place, std::to_string(mode), edit.left,
                         edit.mixed ? "mixed" : ""});
}

std::string fingerprint(const std::string& path) {
  constexpr std::size_t largest_read = std::size_t{4} << 20;
  const auto stamp = stamp_of(path);
  if (!stamp) return "";
  if (stamp->is_folder()) return "folder";
  if (stamp->type == FileType::link) return "link " + link_target(path).value_or("");
  if (stamp->type == FileType::file) {
    if (const auto content = read_exact(path, path, largest_read))
      return concat("file ", stamp->mode, ' ', digest(*content));
  }
  return concat("unread ", stamp->mode, ' ', stamp->inode, ' ', stamp->size, ' ', stamp->modified);
}

}  // namespace tenon::workspace
