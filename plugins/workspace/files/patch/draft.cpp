#include "patch/draft.hpp"

#include <filesystem>
#include <set>

#include "look_alikes.hpp"
#include "patch/content.hpp"
#include "tenon/support/encoding.hpp"
#include "text/restyle.hpp"

namespace tenon::files {
namespace {

using workspace::Action;
using workspace::FileType;

/// Innermost first.
std::vector<std::string> folders_above(std::string_view path) {
  std::vector<std::string> folders;
  for (auto slash = path.rfind('/'); slash != std::string_view::npos && slash > 0;
       slash = path.rfind('/', slash - 1))
    folders.emplace_back(path.substr(0, slash));
  return folders;
}

}  // namespace

Result<> Draft::open_ordinary_files(const std::vector<FilePatch>& patches) {
  workspace::Paths wanted;
  for (const FilePatch& patch : patches) {
    if (is_utf8(patch.paths.front())) wanted.paths.push_back(patch.paths.front());
  }
  TENON_TRY(reply, link_.call<Reply>("service", workspace::read_changeable.name, wanted));
  TENON_TRY(found, decode<std::vector<workspace::FileFacts>>(std::move(reply.json)));
  std::string_view bytes = reply.bytes;
  for (auto& facts : found) {
    const File file{FileType::file, std::string(bytes.substr(0, facts.size)), facts.path, facts.mode & 0777};
    bytes.remove_prefix(file.content.size());
    slots_[facts.path] = {
        .on_disk = file, .version = std::move(facts.version), .now = file, .is_changeable = true};
  }
  return {};
}

Result<Draft::Slots::iterator> Draft::open(const std::string& path, bool follow) {
  if (!is_utf8(path))
    return fail(Code::validation, concat("the name ", printable(path), " is not UTF-8"),
                "Change that file in the shell.");
  // Below a link or a file that the patch has removed, the disk has no say.
  const std::string typed = std::filesystem::path(path).lexically_normal();
  for (const auto& folder : folders_above(typed)) {
    const auto above = slots_.find(folder);
    if (above != slots_.end() && !above->second.now.type && above->second.on_disk.type == FileType::link)
      return slots_.try_emplace(typed).first;
  }
  if (const auto ready = slots_.find(path); ready != slots_.end() && ready->second.is_changeable)
    return ready;
  TENON_TRY(found, link_.use(workspace::inspect, {path}));
  const auto known = slots_.find(found.path);
  const bool on_disk = known == slots_.end() || known->second.now.origin == found.path;
  if (follow && on_disk && found.type == FileType::link) {
    TENON_TRY(target, link_.use(workspace::decide, {path}));
    return target.allowed ? open(target.path, false) : fail(target.refusal());
  }
  if (known != slots_.end()) return known;
  Slot slot{{found.type, found.target.value_or(""), found.type ? found.path : ""}};
  if (found.type == FileType::file) {
    TENON_TRY(content, workspace::read_content(link_, {found.path}));
    slot.on_disk.content = std::move(content.bytes);
    slot.on_disk.mode = content.facts.mode & 0777;
    slot.version = content.facts.version;
  }
  slot.now = slot.on_disk;
  return slots_.emplace(found.path, std::move(slot)).first;
}

Result<Draft::Slots::iterator> Draft::open_source(const FilePatch& patch) {
  const bool follow = patch.verb == Verb::update && !patch.link;
  for (const std::string& path : patch.paths) {
    TENON_TRY(entry, open(path, follow));
    if (entry->second.now.type) return entry;
  }
  // Git adds a file under just the name that it gives, as when a commit changes the spelling.
  if (patch.verb == Verb::add && patch.executable) return open(patch.paths.front(), follow);
  const Likeness likeness = patch.verb == Verb::update ? Likeness::same_look : Likeness::same_letters;
  return open(spelled_as_on_disk(link_, patch.paths.front(), likeness), follow);
}

void Draft::set(Slot& slot, File file) {
  if (!slot.before_commit) slot.before_commit = std::move(slot.now);
  slot.now = std::move(file);
}

Result<PatchedFile> Draft::apply_one(const FilePatch& patch) {
  TENON_TRY(source, open_source(patch));
  auto& [path, slot] = *source;
  // Git copies a file as it was before the commit.
  File file = patch.verb == Verb::copy ? slot.before_commit.value_or(slot.now) : slot.now;
  const bool implied = !file.type && patch.verb == Verb::update && patch.hunks.size() == 1 &&
                       patch.hunks[0].start == 0U && patch.hunks[0].only_adds();
  const Verb verb = implied ? Verb::add : patch.verb;
  // A read-only file's hint helps more than the news that a hunk does not match it.
  if (verb != Verb::copy && file.type && !slot.is_changeable)
    TENON_CHECK(link_.use(workspace::inspect, {path, true}));
  if (verb == Verb::add) file = {patch.link ? FileType::link : FileType::file};
  if (!file.type)
    return fail(Code::not_found, concat(path, " does not exist"),
                "Give paths from the project root. A new file's diff starts with --- /dev/null.");
  const bool has_content = !patch.hunks.empty() || !patch.binary.empty();
  const bool is_link = file.type == FileType::link;
  if ((!is_link && file.type != FileType::file) || ((has_content || patch.link) && is_link != patch.link)) {
    return fail(Code::conflict, concat(path, " is not a ", patch.link ? "link" : "regular file"),
                "Check the path, or use move_file or delete_file.");
  }
  TENON_TRY(content, patch_content(file.content, patch).map_error([&](Error error) {
    error.message = concat(source->first, ": ", error.message);
    return error;
  }));
  // To delete a file and add it again is to rewrite it. Git, which gives a mode, means just what it says.
  if (verb == Verb::add && slot.deleted && !patch.executable && !patch.link) {
    file = *std::exchange(slot.deleted, {});
    TENON_TRY(styled, in_old_style(file.content, content));
    content = std::move(styled);
  }
  if (verb == Verb::remove && !is_link) slot.deleted = file;
  file.content = std::move(content);
  if (patch.executable && !is_link) file.executable = patch.executable;

  if (verb == Verb::remove && (has_content || patch.old_blob.starts_with("e69de29")) &&
      !file.content.empty()) {
    return fail(
        Code::conflict,
        concat(path, " holds more than the patch deletes: ", printable(utf8_prefix(file.content, 240))),
        "Read the file, and then use delete_file if all of it should go.");
  }
  if (verb == Verb::remove || verb == Verb::rename) set(slot, {});
  if (verb == Verb::remove) return PatchedFile{path, "deleted"};
  if (verb == Verb::update) {
    set(slot, std::move(file));
    return PatchedFile{path, "changed"};
  }
  if (verb == Verb::copy) file.origin.clear();
  TENON_TRY(target, verb == Verb::add ? source : open(patch.to, false));
  if (target->second.now.type) {
    waiting_.emplace_back(target, std::move(file));
  } else {
    set(target->second, std::move(file));
  }
  if (verb == Verb::add) return PatchedFile{path, "added"};
  return PatchedFile{target->first, verb == Verb::copy ? "copied" : "renamed", path};
}

Result<> Draft::finish_commit() {
  for (auto& [target, file] : std::exchange(waiting_, {})) {
    // Whether the patch empties a folder, the workspace finds out.
    if (target->second.now.type && target->second.now.type != FileType::folder)
      return fail(Code::conflict, concat(target->first, " already exists"),
                  "Patch that file, delete it first, or choose another name.");
    target->second.now = std::move(file);
  }
  for (auto& [path, slot] : slots_) slot.before_commit.reset();
  return {};
}

Result<std::vector<PatchedFile>> Draft::apply(const std::vector<FilePatch>& patches) {
  TENON_CHECK(open_ordinary_files(patches));
  std::vector<PatchedFile> patched;
  for (const FilePatch& patch : patches) {
    if (patch.starts_commit) TENON_CHECK(finish_commit());
    TENON_TRY(file, apply_one(patch));
    patched.push_back(std::move(file));
  }
  TENON_CHECK(finish_commit());
  return patched;
}

/// Whether a file can get to its new place by a rename, which keeps its owner, before all else is done.
bool Draft::is_simple_move(const Slots::value_type& entry) const {
  const auto& [path, slot] = entry;
  if (slot.on_disk.type || slot.now.origin.empty()) return false;
  return std::ranges::none_of(folders_above(path),
                              [&](const auto& folder) { return slots_.contains(folder); });
}

std::vector<workspace::Operation> Draft::operations(std::string& bytes) const {
  std::vector<workspace::Operation> planned;
  std::set<std::string> moved;
  for (const auto& entry : slots_) {
    if (!is_simple_move(entry)) continue;
    const std::string& origin = entry.second.now.origin;
    planned.push_back(
        {.action = Action::move, .path = origin, .to = entry.first, .expect = slots_.at(origin).version});
    moved.insert(origin);
  }
  std::set<std::string, std::greater<>> vacated;
  for (const auto& [path, slot] : slots_) {
    if (!slot.on_disk.type || slot.on_disk.type == FileType::folder || slot.now.origin == path) continue;
    if (!moved.contains(path))
      planned.push_back({.action = Action::remove, .path = path, .expect = slot.version});
    for (auto& folder : folders_above(path)) vacated.insert(std::move(folder));
  }
  for (const auto& [path, slot] : slots_) {
    if (!slot.now.type) continue;
    for (const auto& folder : folders_above(path)) vacated.erase(folder);
  }
  for (const auto& folder : vacated) planned.push_back({.action = Action::prune, .path = folder});

  for (const auto& entry : slots_) {
    const auto& [path, slot] = entry;
    const File& file = slot.now;
    if (file.type != FileType::file && file.type != FileType::link) continue;
    const bool in_place = file.origin == path || is_simple_move(entry);
    workspace::Operation operation{.path = path, .executable = file.executable};
    if (file.origin == path) operation.expect = slot.version;
    if (!in_place) operation.expect = workspace::absent_version;
    if (in_place && file.content == slots_.at(file.origin).on_disk.content) {
      if (!file.executable) continue;
      operation.action = Action::mode;
    } else if (file.type == FileType::link) {
      operation.action = Action::link;
      operation.to = file.content;
    } else {
      if (!in_place) operation.mode = file.mode;
      operation.size = file.content.size();
      bytes += file.content;
    }
    planned.push_back(std::move(operation));
  }
  return planned;
}

}  // namespace tenon::files
