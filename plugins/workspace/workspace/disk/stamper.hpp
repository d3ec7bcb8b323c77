// The stamps of many paths in their order. Neighbours share one walk to their folder.
#pragma once

#include "disk/exact.hpp"
#include "disk/paths.hpp"

namespace tenon::workspace {

class Stamper {
 public:
  std::optional<Stamp> of(const std::string& path) {
    if (parent_of(path) != folder_path_) {
      folder_path_ = parent_of(path);
      folder_ = open_parent(path);
    }
    return folder_ ? stamp_at(folder_.get(), leaf_of(path).c_str()) : std::nullopt;
  }

 private:
  std::string folder_path_;
  Descriptor folder_;
};

}  // namespace tenon::workspace
