#include "search/hits.hpp"

#include <charconv>

namespace tenon::files {

std::vector<FileHits> hits_by_file(std::string_view output) {
  std::vector<FileHits> files;
  while (true) {
    const auto path = output.substr(0, output.find('\0'));
    // A remark on a file that turned out to be binary follows its hits, and has no NUL.
    const auto last = files.empty() ? std::string_view() : files.back().path;
    const bool remark =
        !last.empty() && path.starts_with(last) && path.substr(last.size()).starts_with(": WARNING: ");
    const auto end = output.find('\n', remark ? last.size() : path.size());
    if (end == std::string_view::npos) return files;
    if (!remark && path != last) files.push_back({path, output.substr(0, 0)});
    if (!remark && !files.empty())
      files.back().records = {files.back().records.begin(), output.begin() + end + 1};
    output.remove_prefix(end + 1);
  }
}

std::vector<Hit> hits_in(const FileHits& file) {
  std::vector<Hit> hits;
  for (auto rest = file.records; rest.size() > file.path.size();) {
    rest.remove_prefix(file.path.size() + 1);
    const auto line = rest.substr(0, rest.find('\n'));
    const char* end = line.data() + line.size();
    Hit hit;
    const char* mark = std::from_chars(line.data(), line.data() + line.size(), hit.line).ptr;
    if (mark != end && *mark == ':') mark = std::from_chars(mark + 1, end, hit.column).ptr;
    if (mark != end) mark = std::from_chars(mark + 1, end, hit.offset).ptr;
    // Two searches in a row may both have the file.
    if (mark == end || (!hits.empty() && hit.line <= hits.back().line)) break;
    hit.matches = *mark == ':';
    hit.text = {mark + 1, end};
    if (hit.text.ends_with('\r')) hit.text.remove_suffix(1);
    hits.push_back(hit);
    rest = {end + 1, rest.data() + rest.size()};
  }
  return hits;
}

}  // namespace tenon::files
