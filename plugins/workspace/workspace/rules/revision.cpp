#include "rules/revision.hpp"

#include "disk/exact.hpp"
#include "disk/paths.hpp"
#include "rules/sorter.hpp"
#include "tenon/support/process.hpp"

namespace tenon::workspace {

std::optional<std::string> digest_of_sources(const Layout& layout, const Surveying& limits) {
  const Deadline deadline(std::chrono::milliseconds(limits.most_ms));
  const std::int64_t quiet_since =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count() -
      (limits.quiet_ms * millisecond);
  Sorter sorter(layout);
  std::uint64_t sum = 0;  // The order of a listing means nothing.
  bool known = true;
  const bool walked = walk_tree(layout.root, [&](const std::string& path, const Stamp& listed) {
    known = known && !deadline.passed();
    if (!known || leaf_of(path) == ".git" || has(layout.busy_folders, path)) return false;
    // A folder of build output stands for what it holds, so that the loss of node_modules counts.
    const Sort sort = sorter.sort_of(path, listed.is_folder());
    if (listed.is_folder() && sort != Sort::generated) return true;
    const Stamp stamp = stamp_at(AT_FDCWD, path.c_str()).value_or(Stamp());
    known = sort != Sort::source || stamp.changed <= quiet_since;
    sum += std::hash<std::string>()(concat(path, ' ', stamp.identity, ' ', stamp.size, ' ', stamp.changed));
    return false;
  });
  return walked && known ? std::optional(std::to_string(sum)) : std::nullopt;
}

}  // namespace tenon::workspace
