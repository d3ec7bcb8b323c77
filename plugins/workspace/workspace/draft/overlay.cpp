#include "draft/overlay.hpp"

#include "disk/paths.hpp"

namespace tenon::workspace {

bool Overlay::Slot::differs() const {
  return (before.is_blob() || now.is_blob()) &&
         (before.type != now.type || before.is_executable() != now.is_executable() ||
          before.bytes() != now.bytes());
}

Overlay Overlay::continued(std::size_t room) const {
  Overlay next(room);
  for (const auto& [path, slot] : slots_) next.slots_[path] = {slot.now, slot.now, path, slot.on_disk};
  return next;
}

const Version* Overlay::find(std::string_view real) const {
  for (auto step = real; !slots_.empty() && step.size() > 1; step = parent_of(step)) {
    const auto found = slots_.find(step);
    if (found == slots_.end()) continue;
    const Slot& slot = found->second;
    if (step == real) return &slot.now;
    if (slot.now.type != FileType::folder || slot.on_disk != FileType::folder) return &nothing_;
  }
  return nullptr;
}

std::optional<Stamp> Overlay::stamp(std::string_view real) const {
  const Version* drafted = find(real);
  if (drafted == nullptr) return stamp_of(real);
  errno = ENOENT;
  if (!drafted->type) return std::nullopt;
  return Stamp{.type = *drafted->type, .mode = drafted->mode, .size = drafted->bytes().size()};
}

std::optional<std::string> Overlay::target(std::string_view real) const {
  const Version* drafted = find(real);
  if (drafted == nullptr) return link_target(real);
  return drafted->type == FileType::link ? std::optional(*drafted->content) : std::nullopt;
}

std::optional<Entries> Overlay::entries(std::string_view real) const {
  const Version* drafted = find(real);
  if (drafted != nullptr && drafted->type != FileType::folder) {
    errno = drafted->type ? ENOTDIR : ENOENT;
    return std::nullopt;
  }
  auto listed = entries_of(real);
  if (!listed && drafted == nullptr) return std::nullopt;
  if (!listed) listed.emplace();
  if (slots_.empty()) return listed;
  std::erase_if(*listed, [&](const auto& entry) { return find(child_of(real, entry.first)) != nullptr; });
  for (const auto& [path, slot] : all_below(slots_, real)) {
    if (parent_of(path) == real && slot.now.type) listed->emplace_back(leaf_of(path), *stamp(path));
  }
  return listed;
}

Result<std::string> Overlay::content(std::string_view real, std::string_view shown) const {
  const Version* drafted = find(real);
  if (drafted == nullptr) return read_exact(real, shown);
  return std::string(drafted->bytes());
}

Result<Overlay::Slot*> Overlay::touch(const std::string& real) {
  constexpr std::uint64_t page = 4096;
  if (const auto known = slots_.find(real); known != slots_.end()) return &known->second;
  Slot slot;
  if (const auto found = stamp(real)) {
    const auto cost = std::max(found->size, page);
    if (cost > room_) {
      return fail(Code::validation,
                  concat("the files that change take more than a draft's ", whole_room_ >> 20, " MiB"),
                  "Leave them, and tell the user what to do with them.");
    }
    room_ -= cost;
    TENON_TRY(bytes, found->type == FileType::file ? read_exact(real, real) : link_target(real).value_or(""));
    const Version version{found->type, found->mode, std::make_shared<const std::string>(std::move(bytes))};
    slot = {version, version, real, found->type};
  }
  return &slots_.emplace(real, std::move(slot)).first->second;
}

Result<> Overlay::make_parents(const std::string& real) {
  for (const auto& step : steps_to(parent_of(real), "/")) {
    if (stamp(step)) continue;
    TENON_TRY(slot, touch(step));
    slot->now = {FileType::folder, 0755};
  }
  return {};
}

Result<std::vector<std::string>> Overlay::touch_tree(const std::string& real) {
  std::vector<std::string> paths{real};
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string path = paths[i];
    const auto found = stamp(path);
    // It is listed first, since a folder that the draft knows may be one that the disk lacks.
    const auto inside = found && found->is_folder() ? entries(path) : Entries();
    if (!inside) return fail(system_error("list", path));
    TENON_CHECK(touch(path));
    for (const auto& [name, listed] : *inside) paths.push_back(child_of(path, name));
  }
  return paths;
}

Result<> Overlay::put(const std::string& real, FileType type, std::string_view bytes) {
  TENON_CHECK(make_parents(real));
  TENON_TRY(slot, touch(real));
  if (slot->now.type != type) {
    slot->now = {type, 0644};
    slot->origin.clear();
  }
  slot->now.content = std::make_shared<const std::string>(bytes);
  return {};
}

Result<> Overlay::remove(const std::string& real) {
  TENON_TRY(paths, touch_tree(real));
  for (const auto& path : paths) {
    Slot& slot = slots_.at(path);
    slot.now = {};
    slot.origin.clear();
  }
  return {};
}

Result<> Overlay::move(const std::string& from, const std::string& to) {
  TENON_CHECK(make_parents(to));
  TENON_TRY(paths, touch_tree(from));
  for (const auto& path : paths) {
    TENON_TRY(landing, touch(rebased(path, from, to)));
    Slot& slot = slots_.at(path);
    landing->now = std::exchange(slot.now, {});
    landing->origin = std::exchange(slot.origin, {});
  }
  return {};
}

Result<> Overlay::change_mode(const std::string& real, mode_t mode) {
  TENON_TRY(slot, touch(real));
  slot->now.mode = mode;
  return {};
}

}  // namespace tenon::workspace
