#include "undo/diff.hpp"

#include "draft/patch.hpp"
#include "undo/restore.hpp"

namespace tenon::workspace {
namespace {

/// Beyond either, a file comes by its name.
constexpr std::uint64_t largest_file_in_a_diff = std::uint64_t{2} << 20;
constexpr std::size_t largest_diff = std::size_t{16} << 20;

class Differ {
 public:
  Differ(const Layout& layout, const History& history, const Edits& edits)
      : layout_(layout), history_(history), edits_(edits) {
    Sorter sorter = sorter_for(layout, edits);
    for (const auto& entry : edits) {
      const auto& [path, edit] = entry;
      if (edit.before.is_like(edit.left) || is_build_output(sorter, path, edit)) continue;
      shown_.push_back(&entry);
      if (!edit.left.type && edit.before.type == FileType::file && edit.before.size > 0)
        deleted_.emplace(identity_of(edit.before), &entry);
    }
  }

  std::string text() {
    std::map<const Entry*, const Entry*> origins;
    std::set<const Entry*> renamed;
    for (const Entry* entry : shown_) {
      const auto& [path, edit] = *entry;
      if (edit.before.type || edit.left.type != FileType::file) continue;
      if (auto origin = deleted_.extract(identity_of(edit.left)))
        renamed.insert(origins[entry] = origin.mapped());
    }
    for (const Entry* entry : shown_) {
      if (const auto origin = origins.find(entry); origin != origins.end()) {
        text_ += patch_of(side(origin->second->first, origin->second->second.before),
                          side(entry->first, entry->second.left), Reader::skimmer);
      } else if (!renamed.contains(entry)) {
        add(*entry);
      }
    }
    return std::move(text_);
  }

 private:
  using Entry = Edits::value_type;

  static std::string identity_of(const Mark& mark) {
    return mark.content.empty() ? concat(mark.identity, ' ', mark.size, ' ', mark.modified) : mark.content;
  }

  Side side(const std::string& path, const Mark& mark) const {
    return {layout_.shown(path), {mark.is_file() ? mark.type : std::nullopt, mark.mode}};
  }

  /// False if its bytes are not to be had, or too many.
  static bool read_into(Side& side, const Mark& mark, const std::string& file) {
    if (!mark.is_file()) return true;
    auto bytes = mark.type == FileType::link ? mark.content : read_exact(file, "", largest_file_in_a_diff);
    if (bytes) side.version.content = std::make_shared<const std::string>(std::move(*bytes));
    return bytes.has_value();
  }

  void add(const Entry& entry) {
    const auto& [path, edit] = entry;
    const auto stamp = stamp_of(path);
    const bool as_left = edit.left.fits(path, stamp);
    const Mark after = as_left ? edit.left : Mark::of(path, stamp, false);
    Side old = side(path, edit.before);
    Side fresh = side(path, after);
    if (!old.exists() && !fresh.exists()) return;
    if (!as_left || edit.mixed)
      text_ += concat("# Someone else has changed ", printable(old.name), " too, and this shows both.\n");
    const bool is_lent = edit.keeping == Keeping::in_project;
    if (is_lent && !holders_) holders_.emplace(edits_);
    const Entry* holder = is_lent ? holders_->of(entry) : nullptr;
    const bool read =
        text_.size() < largest_diff &&
        read_into(old, edit.before, holder != nullptr ? holder->first : history_.path_of(edit.file)) &&
        read_into(fresh, after, path);
    text_ += patch_of(old, fresh, read ? Reader::person : Reader::skimmer);
  }

  const Layout& layout_;
  const History& history_;
  const Edits& edits_;
  std::optional<Holders> holders_;
  std::vector<const Entry*> shown_;
  std::multimap<std::string, const Entry*> deleted_;
  std::string text_;
};

}  // namespace

std::vector<Changed> changes_in(const Layout& layout, const Edits& edits) {
  std::vector<Changed> changed;
  Sorter sorter = sorter_for(layout, edits);
  for (const auto& [path, edit] : edits) {
    if (edit.before.is_like(edit.left) || (!edit.before.is_listed() && !edit.left.is_listed())) continue;
    changed.push_back({layout.shown(path), effect_of(edit.before.is_listed(), edit.left.is_listed())});
    if (is_build_output(sorter, path, edit)) changed.back().build_output = true;
  }
  put_output_last(changed);
  if (!changed.empty()) return changed;
  // Only then do folders count, so that a session that changed nothing else does not pass for idle.
  for (const auto& [path, edit] : edits) {
    if (edit.is_change() && (edit.before.is_folder() || edit.left.is_folder()) &&
        sorter.sort_of(path, true) == Sort::source)
      changed.push_back(
          {layout.shown(path) + '/', effect_of(edit.before.is_folder(), edit.left.is_folder())});
  }
  return changed;
}

std::string store_diff(const Layout& layout, const History& history, const Edits& edits) {
  std::string text = Differ(layout, history, edits).text();
  // On a full disk it is made again when it is asked for.
  if (!text.empty())
    std::ignore = replace_file(history.folder() + "/diff", text, {.mode = 0600, .durable = false});
  return text;
}

std::optional<std::string> stored_diff(const std::string& folder) {
  auto text = read_file(folder + "/diff");
  return text ? std::optional(std::move(*text)) : std::nullopt;
}

void forget_diff(const History& history) {
  ::unlink((history.folder() + "/diff").c_str());
}

}  // namespace tenon::workspace
