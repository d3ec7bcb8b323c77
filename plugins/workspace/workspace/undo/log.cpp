#include "undo/log.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "disk/paths.hpp"
#include "disk/records.hpp"

namespace tenon::workspace {
namespace {

constexpr std::size_t record_fields = 7;

}  // namespace

Result<Log> parse_log(std::string_view root, std::string_view text, std::string_view name) {
  TENON_TRY(kept, after_mark(text, log_mark, name));
  Log log{.whole = text.starts_with(log_mark) ? log_mark.size() : 0};
  const auto records = parse_records<record_fields, std::string_view>(kept);
  boost::unordered_flat_map<std::string_view, const std::array<std::string_view, record_fields>*> latest;
  for (const auto& record : records) {
    for (const std::string_view field : record) log.whole += field.size() + 1;
    latest[record.front()] = &record;
  }
  // In their order they need no search, and lie side by side for whoever goes through them.
  std::vector<std::pair<std::string_view, decltype(latest)::mapped_type>> sorted(latest.begin(),
                                                                                 latest.end());
  std::ranges::sort(sorted);
  for (const auto& entry : sorted) {
    const auto& [relative, before, left, keeping, file, theirs, flags] = *entry.second;
    if (keeping.empty()) continue;
    log.edits.insert_or_assign(
        log.edits.end(), child_of(root, relative),
        Edit{Mark::parse(before), Mark::parse(left), enum_named<Keeping>(keeping).value_or(Keeping::lost),
             std::string(file), std::string(theirs), contains(flags, "o"), contains(flags, "m"),
             contains(flags, "t")});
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
