#include "undo/log.hpp"

#include "disk/paths.hpp"
#include "disk/records.hpp"

namespace tenon::workspace {
namespace {

constexpr std::size_t record_fields = 7;

}  // namespace

Result<Log> parse_log(std::string_view root, std::string_view text, std::string_view name) {
  TENON_TRY(kept, after_mark(text, log_mark, name));
  Log log{.whole = text.starts_with(log_mark) ? log_mark.size() : 0};
  for (auto& record : parse_records<record_fields>(kept)) {
    for (const std::string& field : record) log.whole += field.size() + 1;
    auto& [relative, before, left, keeping, file, theirs, flags] = record;
    std::string whole = child_of(root, relative);
    if (keeping.empty()) {
      log.edits.erase(whole);
      continue;
    }
    log.edits[std::move(whole)] = {
        Mark::parse(before),  Mark::parse(left),   enum_named<Keeping>(keeping).value_or(Keeping::lost),
        std::move(file),      std::move(theirs),   contains(flags, "o"),
        contains(flags, "m"), contains(flags, "t")};
  }
  return log;
}

std::string record_of(std::string_view root, const std::string& path, const Edit& edit) {
  return record_text<record_fields>(
      {std::string(below(path, root)), edit.before.text(), edit.left.text(),
       std::string(name_of(edit.keeping)), edit.file, edit.theirs,
       concat(edit.open ? "o" : "", edit.mixed ? "m" : "", edit.by_tool ? "t" : "")});
}

std::string removal_of(std::string_view root, const std::string& path) {
  return record_text<record_fields>({std::string(below(path, root))});
}

}  // namespace tenon::workspace
