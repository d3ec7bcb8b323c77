#include "undo/restore.hpp"

#include "disk/paths.hpp"
#include "undo/git_blobs.hpp"

namespace tenon::workspace {
namespace {

struct Restoration {
  JailedPath path;
  Original original;
  std::string content;
  std::optional<Stamp> present;
};

using Blobs = std::unordered_map<std::string, std::string>;

std::optional<std::string> content_of(const Original& original, const Blobs& blobs, int copies) {
  if (original.source == Source::lost) return std::nullopt;
  if (original.source == Source::blob) {
    const auto blob = blobs.find(original.place);
    return blob != blobs.end() ? std::optional(blob->second) : std::nullopt;
  }
  if (original.source != Source::copy) return original.place;
  const auto [offset, size] = span_of(original);
  std::string content(size, '\0');
  if (::pread(copies, content.data(), content.size(), offset) != size) return std::nullopt;
  return content;
}

bool is_as_before(const Restoration& item) {
  const Source source = item.original.source;
  if (!item.present || source == Source::absent) return !item.present && source == Source::absent;
  if (source == Source::folder) return item.present->is_folder();
  if (source == Source::link) return link_target(item.path.real()) == item.content;
  return item.present->type == FileType::file && item.present->mode == item.original.mode &&
         read_exact(item.path.real(), "", item.content.size()) == item.content;
}

Result<> put_all_back(const std::vector<Restoration>& items, Transaction& transaction) {
  for (auto item = items.rbegin(); item != items.rend(); ++item) {
    const Source source = item->original.source;
    if (!item->present ||
        (source != Source::absent && source != Source::folder && !item->present->is_folder()))
      continue;
    // A new folder stays if someone else has put something in it.
    const auto held = entries_of(item->path.real()).value_or(Entries());
    if (std::ranges::all_of(held, [](const auto& entry) { return is_staging_name(entry.first); }))
      TENON_CHECK(transaction.remove(item->path));
  }
  for (const auto& [path, original, content, present] : items) {
    if (original.source == Source::folder) TENON_CHECK(transaction.folder(path, original.mode));
    if (original.source == Source::link) TENON_CHECK(transaction.link(path, content));
    if (original.source == Source::blob || original.source == Source::copy)
      TENON_CHECK(transaction.write(path, content, original.mode));
  }
  return transaction.commit();
}

}  // namespace

Result<Undone> restore(const View& view, const ProjectLock& held, const Undoing& input) {
  const History history(view.layout(), input.id);
  TENON_TRY(edits, history.read());
  std::vector<std::string> names;
  for (const auto& [path, edit] : edits) {
    if (edit.original.source == Source::blob) names.push_back(edit.original.place);
  }
  TENON_TRY(blobs, read_blobs(view.layout(), names));
  const Descriptor copies = open_exact(history.copies(), O_RDONLY);

  Undone undone;
  std::vector<Restoration> items;
  std::vector<std::string> edited;
  for (const auto& [relative, edit] : edits) {
    if (edit.original.source == Source::absent && edit.left.empty()) continue;
    auto content = content_of(edit.original, blobs, copies.get());
    if (!content) {
      undone.skipped.push_back(relative);
      continue;
    }
    const JailedPath path = view.recorded(relative);
    Restoration item{path, edit.original, std::move(*content), stamp_of(path.real())};
    if (is_as_before(item)) continue;
    if (edit.mixed || fingerprint(path.real()) != edit.left) edited.push_back(relative);
    const bool was_file = edit.original.source != Source::absent && edit.original.source != Source::folder;
    const bool is_file = item.present && !item.present->is_folder();
    if (was_file || is_file) undone.restored.push_back({relative, effect_of(was_file, is_file)});
    items.push_back(std::move(item));
  }
  if (!edited.empty()) {
    constexpr std::size_t most_named = 10;
    const auto more = edited.size() - std::min(edited.size(), most_named);
    edited.resize(edited.size() - more);
    return fail(Code::conflict,
                concat("nothing was undone, since later edits would be lost: ", join(edited, ", "),
                       more > 0 ? concat(" and ", more, " more") : ""),
                "Undo the later runs first, or restore those files by hand.");
  }
  if (input.dry_run) return undone;
  Transaction transaction(held, true);
  TENON_CHECK(put_all_back(items, transaction));
  std::ignore = ::truncate(history.log().c_str(), 0);
  return undone;
}

}  // namespace tenon::workspace
