// Steps on disk that must outlast a crash, or keep out another process.
#pragma once

#include "format/document.hpp"
#include "tenon/call.hpp"

namespace tenon::bundle {

Result<> make_folders(const fs::path& folder);
/// Makes a folder's entries last.
Result<> flush_folder(const fs::path& folder);
/// The same for all on that folder's disk, which is far quicker than a flush of each file.
Result<> flush_disk(const fs::path& folder);
Result<> move_path(const fs::path& from, const fs::path& to, unsigned flags = 0);
Result<> make_link(const fs::path& link, const fs::path& target);
/// Sorted. A folder that is missing has none.
std::vector<std::string> names_in(const fs::path& folder);
/// What cannot be removed stays for a later try.
void remove_tree(const fs::path& path);

/// Waits its turn among all who change bundles or keys. The kernel lets go when the process ends.
Result<Descriptor> take_turn(const Call& call);

inline fs::path bundles_folder(const Instance& instance) {
  return instance.host_folder("data") / "bundles";
}

}  // namespace tenon::bundle
