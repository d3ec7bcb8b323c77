#include "undo/restore.hpp"

#include <ranges>

#include "disk/attributes.hpp"
#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

enum class Verdict : std::uint8_t { stays, restored, conflict, lost };

struct Restoration {
  const Edit* edit = nullptr;
  std::optional<Stamp> present;
  Verdict verdict = Verdict::stays;
  /// The path at which its former file now is.
  std::string holder;
  /// What is here now is the former file of another path.
  bool holds = false;
};

/// A file that was changed in place is restored in place, since others may have it open.
bool stays_in_place(const Restoration& item) {
  return item.present && item.present->type == FileType::file && item.present->links == 1 &&
         item.present->identity == item.edit->before.identity && item.holder.empty() && !item.holds;
}

Edits reversed(Edits edits) {
  for (auto& [path, edit] : edits) std::swap(edit.before, edit.left);
  return edits;
}

class Restorer {
 public:
  Restorer(const Layout& layout, const ProjectLock& held, const History& history, const Restoring& how,
           Edits edits)
      : layout_(layout),
        history_(history),
        how_(how),
        edits_(std::move(edits)),
        trial_output_(layout),
        transaction_(held, true) {}

  Result<Undone> run() {
    TENON_CHECK(open_folders());
    for (const auto& [path, edit] : edits_) plan_[path] = judge(path, edit);
    find_holders();
    // One conflict can bring another, as for the folder that it lies in.
    for (std::ptrdiff_t before = -1; before != count_restored();) {
      before = count_restored();
      check_folders();
      join_holders_conflicts();
    }
    Undone undone = report();
    if (!undone.conflicts.empty() && !how_.partial) return fail(conflict_error(undone.conflicts));
    if (!how_.dry_run) TENON_CHECK(carry_out());
    return undone;
  }

 private:
  JailedPath jailed(const std::string& path) const { return JailedPath::recorded(layout_, path); }

  /// A command may have taken its owner's rights off a folder.
  Result<> open_folders() {
    Folders folders;
    for (const auto& [path, edit] : edits_) {
      for (std::string_view way = edit.left.is_folder() ? path : parent_of(path);
           way.size() >= layout_.root.size() && folders.emplace(way).second;)
        way = parent_of(way);
    }
    for (const std::string& folder : folders) {
      const auto stamp = stamp_of(folder);
      if (!stamp || !stamp->is_folder() || (stamp->mode & S_IRWXU) == S_IRWXU) continue;
      TENON_CHECK(transaction_.mode(jailed(folder), stamp->mode | S_IRWXU));
      final_modes_[folder] = stamp->mode;
    }
    return {};
  }

  Restoration judge(const std::string& path, const Edit& edit) {
    Restoration item{&edit, stamp_of(path)};
    if (const auto closed = final_modes_.find(path); closed != final_modes_.end())
      item.present->mode = closed->second;
    // Another file may have the same size and time.
    const bool as_before = edit.before.fits(path, item.present) &&
                           (edit.before.type != FileType::file || !edit.before.content.empty() ||
                            item.present->identity == edit.before.identity);
    if (!edit.is_change() || (as_before && edit.theirs.empty()) || (how_.spares && how_.spares(path, edit)))
      return item;
    const bool as_left = edit.left.fits(path, item.present) || trial_output_.holds(path, item.present);
    const bool is_lost = edit.keeping == Keeping::lost ||
                         (edit.before.type == FileType::other && !edit.before.is_pipe()) ||
                         (edit.keeping == Keeping::stored && !stamp_of(history_.path_of(edit.file)));
    item.verdict = (!as_left || edit.mixed) && !how_.force ? Verdict::conflict
                   : is_lost                               ? Verdict::lost
                                                           : Verdict::restored;
    return item;
  }

  void find_holders() {
    const Holders holders(edits_);
    for (const auto& lender : edits_) {
      Restoration& item = plan_.at(lender.first);
      if (lender.second.keeping != Keeping::in_project || item.verdict == Verdict::stays) continue;
      const auto* holder = holders.of(lender);
      Restoration* holding = holder != nullptr ? &plan_.at(holder->first) : nullptr;
      if (holding != nullptr && holding->verdict == Verdict::conflict) item.verdict = Verdict::conflict;
      if (holding == nullptr || !holder->second.left.fits(holder->first, holding->present) ||
          holding->holds) {
        if (item.verdict == Verdict::restored) item.verdict = Verdict::lost;
        continue;
      }
      item.holder = holder->first;
      holding->holds = true;
      if (holding->verdict == Verdict::stays) holding->verdict = Verdict::restored;
    }
  }

  std::ptrdiff_t count_restored() const {
    return std::ranges::count_if(plan_, [&](const auto& it) {
      return it.second.verdict == Verdict::restored && it.second.edit != &trials_own_;
    });
  }

  /// Removing a holder would destroy the file that it holds.
  void join_holders_conflicts() {
    for (const auto& [path, item] : plan_) {
      if (item.verdict == Verdict::conflict && !item.holder.empty())
        plan_.at(item.holder).verdict = item.verdict;
    }
    for (auto& [path, item] : plan_) {
      if (!item.holder.empty() && plan_.at(item.holder).verdict == Verdict::conflict)
        item.verdict = Verdict::conflict;
    }
  }

  bool goes(const std::string& path) const {
    const auto item = plan_.find(path);
    return item != plan_.end() && item->second.verdict == Verdict::restored &&
           !item->second.edit->before.type;
  }

  /// Whether the folder holds only what goes. What a trial has added to it then goes too.
  bool empty_out(const std::string& folder) {
    std::vector<std::string> added;
    bool only = true;
    const bool walked = walk_tree(folder, [&](const std::string& path, const Stamp& /*listed*/) {
      if (!only || goes(path)) return false;
      only = !plan_.contains(path) && trial_output_.holds(path, stamp_of(path));
      added.push_back(path);
      return only;
    });
    only = only && walked;
    for (const auto& path : only ? added : std::vector<std::string>())
      plan_[path] = {&trials_own_, stamp_of(path), Verdict::restored};
    return only;
  }

  void check_folders() {
    std::vector<std::string> leaving;
    for (const auto& [path, item] : plan_ | std::views::reverse) {
      if (item.verdict == Verdict::restored && item.present && item.present->is_folder() &&
          !item.edit->before.is_folder())
        leaving.push_back(path);
    }
    for (const std::string& path : leaving) {
      // A new folder stays if someone else has put something in it.
      Restoration& item = plan_.at(path);
      if (!empty_out(path)) item.verdict = item.edit->before.type ? Verdict::conflict : Verdict::stays;
    }
    for (auto& [path, item] : plan_) {
      if (item.verdict == Verdict::restored && item.edit->before.type && !has_a_place(path))
        item.verdict = Verdict::conflict;
    }
  }

  /// Whether nothing but folders will be on the way to it.
  bool has_a_place(std::string_view path) const {
    if (path.size() <= layout_.root.size()) return true;
    const auto parent = parent_of(path);
    const auto item = plan_.find(parent);
    const Verdict verdict = item != plan_.end() ? item->second.verdict : Verdict::stays;
    if (verdict == Verdict::restored) return !item->second.edit->before.is_listed();
    const auto stamp = stamp_of(parent);
    return stamp ? stamp->is_folder() : verdict != Verdict::conflict && has_a_place(parent);
  }

  std::vector<Changed> restored_folders() const {
    std::vector<Changed> folders;
    for (const auto& [path, item] : plan_) {
      if (item.verdict == Verdict::restored)
        folders.push_back(
            {layout_.shown(path) + '/', effect_of(item.edit->before.is_folder(), item.present.has_value())});
    }
    return folders;
  }

  Undone report() const {
    Undone undone;
    if (history_.is_incomplete()) undone.skipped.emplace_back(".");
    // What is build output follows from what the session did, and an undo has done the opposite.
    const Edits opposite = how_.redo ? reversed(edits_) : Edits();
    const Edits& sessions = how_.redo ? opposite : edits_;
    Sorter sorter = sorter_for(layout_, sessions);
    for (const auto& [path, item] : plan_) {
      const Edit& edit = *item.edit;
      const bool is_there = item.present && (item.present->type == FileType::file ||
                                             item.present->type == FileType::link || item.present->is_pipe);
      if (item.verdict == Verdict::lost) undone.skipped.push_back(layout_.shown(path));
      if (item.verdict == Verdict::conflict) {
        const auto kept = [&](const std::string& file) {
          return file.empty() ? std::nullopt : std::optional(history_.path_of(file));
        };
        undone.conflicts.push_back({layout_.shown(path), kept(edit.file), kept(edit.theirs)});
      }
      if (item.verdict != Verdict::restored || (!edit.before.is_listed() && !is_there)) continue;
      Changed& changed = undone.restored.emplace_back(
          Changed{layout_.shown(path), effect_of(edit.before.is_listed(), is_there)});
      const auto done = sessions.find(path);
      if (is_build_output(sorter, path, done != sessions.end() ? done->second : edit))
        changed.build_output = true;
    }
    put_output_last(undone.restored);
    if (undone.restored.empty()) undone.restored = restored_folders();
    return undone;
  }

  static Error conflict_error(const std::vector<Conflict>& conflicts) {
    constexpr std::size_t most_named = 10;
    std::vector<std::string> named;
    for (const Conflict& conflict : conflicts | std::views::take(most_named)) named.push_back(conflict.path);
    const auto more = conflicts.size() - named.size();
    return {Code::conflict,
            concat("nothing was undone, since someone else has changed these too: ", join(named, ", "),
                   more > 0 ? concat(" and ", more, " more") : ""),
            "Add --partial to undo the rest and leave these as they are, or --force to undo these too. If a "
            "later "
            "run changed them, undo that one first."};
  }

  Steps steps() const {
    Steps all;
    Folders missing;
    for (const auto& [path, item] : plan_) {
      if (item.verdict != Verdict::restored) continue;
      for (auto way = parent_of(path); item.edit->before.type && !plan_.contains(way) && !stamp_of(way);
           way = parent_of(way))
        missing.emplace(way);
      const Use use = item.holder == path    ? Use::touch
                      : item.holds           ? Use::move
                      : stays_in_place(item) ? Use::write
                                             : Use::replace;
      all.push_back({.path = path,
                     .use = use,
                     .sets_attributes = item.edit->before.attributes.has_value(),
                     .of_a_tool = item.edit->by_tool});
      if (item.edit->before.attributes && !item.holder.empty() && item.holder != path)
        all.push_back({.path = item.holder, .use = Use::move, .sets_attributes = true});
    }
    for (const std::string& folder : missing) all.push_back({folder});
    return all;
  }

  Result<> put_back(const std::string& path, const Restoration& item, const std::string& aside) {
    const Mark& before = item.edit->before;
    if (before.is_folder()) {
      final_modes_[path] = before.mode;
      return transaction_.folder(jailed(path), before.mode);
    }
    if (before.type == FileType::link) return transaction_.link(jailed(path), before.content);
    if (before.is_pipe()) {
      return item.present && item.present->is_pipe ? transaction_.mode(jailed(path), before.mode)
                                                   : transaction_.pipe(jailed(path), before.mode);
    }
    if (before.type != FileType::file) return {};
    if (item.holder.empty()) {
      const std::string stored = history_.path_of(item.edit->file);
      return stays_in_place(item)
                 ? transaction_.overwrite(jailed(path), stored, before.mode, time_for(before))
                 : transaction_.place(jailed(path), stored, before.mode, time_for(before));
    }
    if (item.holder != path) TENON_CHECK(transaction_.move(jailed(aside), jailed(path)));
    TENON_CHECK(transaction_.mode(jailed(path), before.mode));
    if (const auto time = time_for(before)) set_modified(path, time);
    return {};
  }

  Result<> put_attributes_back(const std::string& path, const Mark& before) {
    if (!before.attributes || attributes_of(path) == before.attributes) return {};
    TENON_CHECK(transaction_.attributes(jailed(path), *before.attributes));
    return transaction_.mode(jailed(path), before.is_folder() ? before.mode | S_IRWXU : before.mode);
  }

  std::optional<std::int64_t> time_for(const Mark& before) const {
    return how_.old_times || before.content.empty() ? std::optional(before.modified) : std::nullopt;
  }

  Result<> change_files() {
    std::map<std::string, std::string> set_aside;
    for (const auto& [path, item] : plan_ | std::views::reverse) {
      if (item.verdict != Verdict::restored || !item.present || item.holder == path) continue;
      const Mark& before = item.edit->before;
      // All but a folder is replaced in one step.
      const bool replaced = before.is_listed() && item.holder.empty() && !item.present->is_folder();
      if (item.holds) {
        TENON_CHECK(transaction_.move(
            jailed(path), jailed(set_aside[path] = staging_path(child_of(layout_.root, "aside")))));
      } else if (!replaced && !(before.is_folder() && item.present->is_folder())) {
        TENON_CHECK(transaction_.remove(jailed(path)));
      }
    }
    for (const auto& [path, item] : plan_) {
      if (item.verdict != Verdict::restored) continue;
      TENON_CHECK(put_back(path, item, set_aside[item.holder]));
      TENON_CHECK(put_attributes_back(path, item.edit->before));
    }
    if (how_.keeper != nullptr) how_.keeper->show_life();
    return transaction_.commit();
  }

  /// After the commit, which removes what it has set aside in them.
  void close_folders() const {
    for (const auto& [folder, mode] : final_modes_ | std::views::reverse) {
      if (stamp_of(folder).value_or(Stamp()).is_folder()) set_mode(folder, mode);
    }
  }

  /// The way back must have their own modes, and not those that open_folders() gave them.
  void mark_opened_folders(const Steps& changes) const {
    for (const Step& step : changes) {
      const auto opened = final_modes_.find(step.path);
      if (opened == final_modes_.end()) continue;
      Steps one{step};
      set_mode(step.path, opened->second);
      how_.keeper->prepare(one, {.waived = true, .quiet = true});
      set_mode(step.path, opened->second | S_IRWXU);
    }
  }

  Result<> carry_out() {
    Steps changes = how_.keeper != nullptr ? steps() : Steps();
    mark_opened_folders(changes);
    if (const auto obstacle = changes.empty()
                                  ? std::nullopt
                                  : how_.keeper->prepare(changes, {.waived = how_.force, .quiet = true})) {
      return fail(obstacle->cause.code, concat("nothing was undone, since ", obstacle->cause.message),
                  concat(obstacle->cause.hint, " With --force, the undo goes on without a way back."));
    }
    const auto done = change_files();
    done ? close_folders() : transaction_.roll_back();
    if (!changes.empty()) how_.keeper->finish(changes);
    TENON_CHECK(done);
    std::string records;
    for (const auto& [path, edit] : edits_) {
      const Verdict verdict = plan_.at(path).verdict;
      if (verdict == Verdict::restored || verdict == Verdict::stays) records += history_.drop(path, edit);
    }
    // Without these records, the next undo finds the files as they were before.
    history_.append(records);
    return {};
  }

  const Layout& layout_;
  const History& history_;
  const Restoring& how_;
  const Edits edits_;
  const Edit trials_own_;
  TrialOutput trial_output_;
  Transaction transaction_;
  std::map<std::string, Restoration, std::less<>> plan_;
  std::map<std::string, mode_t> final_modes_;
};

}  // namespace

Holders::Holders(const Edits& edits) {
  for (const auto& entry : edits) {
    if (entry.second.left.type == FileType::file) by_identity_.emplace(entry.second.left.identity, &entry);
  }
}

const Edits::value_type* Holders::of(const Edits::value_type& lender) const {
  const Edits::value_type* found = nullptr;
  for (auto [each, end] = by_identity_.equal_range(lender.second.before.identity); each != end; ++each) {
    if (each->second->second.left.size == lender.second.before.size && found != &lender) found = each->second;
  }
  return found;
}

Result<Undone> restore(const Layout& layout, const ProjectLock& held, const History& history,
                       const Restoring& how) {
  TENON_TRY(edits, history.read());
  return Restorer(layout, held, history, how, std::move(edits)).run();
}

}  // namespace tenon::workspace
