#include "undo/keeper.hpp"

#include <thread>

#include "disk/attributes.hpp"
#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

constexpr std::string_view prune_advice = "`tenon history prune` frees what earlier runs have kept.";

std::string mebibytes(std::uint64_t bytes) {
  return concat((bytes + (1 << 20) - 1) >> 20, " MiB");
}

bool is_plain_file(const std::optional<Stamp>& stamp) {
  return stamp && stamp->type == FileType::file;
}

/// The kernel tells of a close a moment before that writer stops counting.
bool is_still_written(const std::string& path) {
  for (std::chrono::microseconds wait(20); has_a_writer(path); wait *= 2) {
    if (wait > std::chrono::milliseconds(100)) return true;
    std::this_thread::sleep_for(wait);
  }
  return false;
}

std::size_t hash_of_folder(std::string_view path) {
  return std::hash<std::string_view>()(parent_of(path));
}

std::vector<std::string> take_all(std::multimap<std::uint64_t, std::string>& paths, std::uint64_t identity) {
  std::vector<std::string> taken;
  while (auto next = paths.extract(identity)) taken.push_back(std::move(next.mapped()));
  return taken;
}

}  // namespace

std::optional<Stamp> Step::stamp() const {
  if (known) return *known;
  return folder < 0 ? stamp_of(path) : stamp_at(folder, path.c_str() + path.rfind('/') + 1);
}

Sorter sorter_for(const Layout& layout, const Edits& edits) {
  return Sorter(layout, [&edits](const std::string& mark) {
    const auto is_new = [&](std::string_view path) {
      const auto edit = edits.find(path);
      return edit != edits.end() && !edit->second.before.type;
    };
    return !is_new(mark) || is_new(parent_of(mark));
  });
}

bool is_build_output(Sorter& sorter, const std::string& path, const Edit& edit) {
  if (edit.by_tool) return false;
  const Sort sort = sorter.sort_of(path, (edit.left.type ? edit.left : edit.before).is_folder());
  return sort == Sort::generated || (sort == Sort::ignored && !edit.before.type);
}

Keeper::Keeper(const Layout& layout, const Options& options)
    : layout_(layout), options_(options), sorter_(sorter_for(layout, edits_)), trial_output_(layout) {}

Result<std::shared_ptr<Keeper>> Keeper::open(const Layout& layout, const std::optional<std::string>& folder,
                                             const Options& options) {
  auto keeper = std::make_shared<Keeper>(layout, options);
  if (!folder) return keeper;
  TENON_TRY(history, History::open(layout, *folder, !options.must_exist));
  keeper->history_ = std::move(history);
  TENON_CHECK(keeper->reload());
  return keeper;
}

Result<> Keeper::reload() {
  TENON_TRY(edits, history_->read());
  latest_.clear();
  edits_ = std::move(edits);
  forget_unchanged();
  lent_.clear();
  bytes_copied_ = 0;
  for (const auto& [path, edit] : edits_) {
    if (edit.keeping == Keeping::in_project) lent_.emplace(edit.before.identity, path);
    // One that was changed in place has been copied.
    if (edit.keeping == Keeping::stored && edit.left.identity == edit.before.identity)
      bytes_copied_ += edit.before.size;
  }
  sorter_.forget();
  ++count_;
  return {};
}

Keeper::~Keeper() {
  while (!open_files_.all().empty()) rest(std::string(open_files_.all().begin()->second.sandbox), true);
  forget_unchanged();
}

void Keeper::forget_unchanged() {
  for (auto edit = edits_.begin(); edit != edits_.end();) {
    edit = edit->second.is_change() ? std::next(edit) : forget(edit);
  }
  flush();
}

/// The first edit that does not sort before `path`.
Edits::iterator Keeper::place_for(const std::string& path) {
  constexpr int most_steps = 6;
  const auto latest = latest_.find(hash_of_folder(path));
  if (latest == latest_.end()) return edits_.lower_bound(path);
  auto place = latest->second;
  for (int step = 0; step < most_steps; ++step) {
    const int order = place == edits_.end() ? 1 : place->first.compare(path);
    if (order == 0 || (order > 0 && (place == edits_.begin() || std::prev(place)->first < path)))
      return place;
    order < 0 ? ++place : --place;
  }
  return edits_.lower_bound(path);
}

Edits::iterator Keeper::edit_at(const std::string& path) {
  const auto place = place_for(path);
  return place != edits_.end() && place->first == path ? place : edits_.end();
}

Edits::iterator Keeper::forget(Edits::iterator edit) {
  latest_.erase(hash_of_folder(edit->first));
  if (history_) unwritten_ += history_->drop(edit->first, edit->second);
  return edits_.erase(edit);
}

void Keeper::note(const std::string& path, const Edit& edit) {
  if (history_) unwritten_ += history_->record(path, edit);
}

bool Keeper::flush() {
  if (history_ && !history_->append(unwritten_)) return false;
  unwritten_.clear();
  return true;
}

void Keeper::show_life() const {
  if (history_) history_->show_life();
}

bool Keeper::is_source(const std::string& path) {
  return sorter_.sort_of(path, false) == Sort::source;
}

bool Keeper::is_users(const Step& step, const Terms& terms) {
  const auto stamp = step.stamp();
  if (step.makes_folder || (stamp && stamp->is_folder())) return false;
  const auto known = edits_.find(step.path);
  const Mark before = known != edits_.end() ? known->second.before : Mark::of(step.path, stamp, false);
  return !is_build_output(sorter_, step.path, {.before = before, .by_tool = terms.by_tool});
}

std::string Keeper::new_file_name() {
  if (file_prefix_.empty()) {
    file_prefix_ = random_token().substr(8);
    make_folder(history_->folder() + "/files", 0700);
  }
  return concat(file_prefix_, '-', ++files_stored_);
}

Result<std::string> Keeper::copy_to_store(const std::string& path) {
  const auto stamp = stamp_of(path);
  const std::uint64_t size = stamp.value_or(Stamp()).occupied;
  const auto cannot = [&](std::string_view cause, std::string_view hint) {
    return fail(Code::unavailable, concat("no copy of ", layout_.shown(path), " can be kept: ", cause),
                std::string(hint));
  };
  if (bytes_copied_ + size > options_.most_bytes) {
    return cannot(concat("with its ", mebibytes(size), ", this run's copies would pass ",
                         mebibytes(options_.most_bytes)),
                  "The user can raise the setting workspace.undoMiB.");
  }
  if (!has_room(history_->folder(), size))
    return cannot(concat("the disk has no room for its ", mebibytes(size)), prune_advice);
  std::string name = new_file_name();
  if (!copy_file(path, history_->path_of(name))) {
    const int cause = errno;
    return cannot(std::generic_category().message(cause),
                  cause == EACCES ? "Make the file readable first." : prune_advice);
  }
  bytes_copied_ += size;
  overtaken_ |= stamp_of(path) != stamp;
  return name;
}

/// The former content of `owner` is now at the step's path.
Result<> Keeper::keep_original(const std::string& owner, Edit& edit, const Step& step, const Terms& terms) {
  // A source file that moves is copied all the same, since its new place may be less safe.
  if (step.use == Use::touch || (step.use == Use::move && edit.before.content.empty())) {
    edit.keeping = Keeping::in_project;
    lent_.emplace(edit.before.identity, owner);
    return {};
  }
  // One with other names gets a file of its own before it is written, and a trial soon joins them again.
  const Stamp stamp = step.stamp().value_or(Stamp());
  if (stamp.links == 1 ? step.use == Use::replace
                       : options_.trial && step.use != Use::move && !linked_.contains(stamp.identity)) {
    if (std::string name = new_file_name(); make_hard_link(step.path, history_->path_of(name))) {
      edit.keeping = Keeping::stored;
      edit.file = std::move(name);
      stored_by_name_.emplace_back(owner, step.path);
      return {};
    }
  }
  const auto copy = copy_to_store(step.path);
  if (!copy && step.use == Use::move) return keep_original(owner, edit, {step.path, Use::touch}, terms);
  if (!copy && !terms.waived) return fail(copy.error());
  edit.keeping = copy ? Keeping::stored : Keeping::lost;
  edit.file = copy.value_or("");
  return {};
}

/// For a path that the session has changed before.
Result<> Keeper::face_others_work(const Step& step, const std::optional<Stamp>& stamp, const Terms& terms) {
  const auto known = edits_.find(step.path);
  Edit& edit = known->second;
  const std::uint64_t identity = stamp ? stamp->identity : 0;
  const bool untouched = edit.open ? identity == edit.left.identity : edit.left.fits(step.path, stamp);
  if (untouched && identity == edit.left.identity) return {};
  const bool theirs = !untouched && !trial_output_.holds(step.path, stamp);
  if (theirs && edit.is_change() && is_plain_file(stamp) && history_) {
    const auto copy = copy_to_store(step.path);
    if (!copy && !terms.waived) return fail(copy.error());
    edit.theirs = copy.value_or(edit.theirs);
  }
  // What was moved here is now an equal copy, or is gone.
  for (std::string& owner : take_all(lent_, edit.left.identity)) {
    const auto lender = edits_.find(owner);
    if (lender == edits_.end() || lender->second.keeping != Keeping::in_project) continue;
    if (untouched) lender->second.before.identity = identity;
    if (!untouched) lender->second.keeping = Keeping::lost;
    note(owner, lender->second);
    if (untouched) lent_.emplace(identity, std::move(owner));
  }
  if (!untouched && !edit.is_change() && !edit.open) {
    forget(known);
    return {};
  }
  edit.mixed |= theirs;
  edit.left = Mark::of(step.path, stamp, is_source(step.path));
  return {};
}

/// Before they change: for the entry that was at `path`, and for one that has moved there.
void Keeper::mark_attributes(const std::string& path, const Stamp& stamp) {
  std::vector<std::string> owners{path};
  for (auto [loan, end] = lent_.equal_range(stamp.identity); loan != end; ++loan)
    owners.push_back(loan->second);
  for (const std::string& owner : owners) {
    const auto edit = edits_.find(owner);
    if (edit == edits_.end() || edit->second.before.attributes ||
        edit->second.before.identity != stamp.identity)
      continue;
    edit->second.before.attributes = attributes_of(path);
    note(owner, edit->second);
  }
}

Result<> Keeper::prepare_one(Step& step, const Terms& terms) {
  auto known = place_for(step.path);
  const auto is_known = [&] { return known != edits_.end() && known->first == step.path; };
  // Another of the session's sandboxes may have been quicker.
  if (is_known()) step.known.reset();
  const auto stamp = step.stamp();
  if (is_known()) {
    TENON_CHECK(face_others_work(step, stamp, terms));
    known = place_for(step.path);
  }
  if (is_plain_file(stamp) && (step.use == Use::write || step.use == Use::replace)) {
    for (auto loan = lent_.find(stamp->identity); loan != lent_.end(); loan = lent_.find(stamp->identity)) {
      const auto lender = edits_.find(loan->second);
      if (lender != edits_.end() && lender->second.keeping == Keeping::in_project) {
        // Someone else may have moved it here, and changed it on the way.
        if ((stamp->links == 1 && !is_known()) || stamp->size != lender->second.before.size) {
          lender->second.keeping = Keeping::lost;
        } else {
          TENON_CHECK(keep_original(lender->first, lender->second, step, terms));
        }
        note(lender->first, lender->second);
      }
      lent_.erase(loan);
    }
  }
  if (!is_known()) {
    Edit edit{.left = Mark::of(step.path, stamp, is_plain_file(stamp) && is_source(step.path))};
    if (!options_.trial || !trial_output_.holds(step.path, stamp)) edit.before = edit.left;
    if (history_ && edit.before.type == FileType::file)
      TENON_CHECK(keep_original(step.path, edit, step, terms));
    known = edits_.emplace_hint(known, step.path, std::move(edit));
  }
  latest_[hash_of_folder(step.path)] = known;
  Edit& edit = known->second;
  if (const auto origin = step.from.empty() ? edits_.end() : edits_.find(step.from); origin != edits_.end())
    edit.mixed |= origin->second.mixed;
  edit.mixed |= terms.shared;
  edit.by_tool |= terms.by_tool || step.of_a_tool;
  // A folder is made anew by an undo, so it has no stored copy that would bring its attributes along.
  if (stamp && (step.sets_attributes || (stamp->is_folder() && step.use != Use::touch)))
    mark_attributes(step.path, *stamp);
  edit.open = true;
  note(step.path, edit);
  return {};
}

/// A copy takes long enough for the user to save that file meanwhile.
Result<> Keeper::prepare_settled(Step& step, const Terms& terms) {
  constexpr int most_copies = 3;
  for (int copies = 1;; ++copies) {
    overtaken_ = false;
    TENON_CHECK(prepare_one(step, terms));
    if (!overtaken_) return {};
    Edit& edit = edits_.at(step.path);
    edit.open = copies == most_copies;
    edit.mixed |= edit.open;
    if (edit.open) return {};
  }
}

void Keeper::add_other_names(Steps& steps) const {
  for (std::size_t i = 0, given = linked_.empty() ? 0 : steps.size(); i < given; ++i) {
    const Step step = steps[i];
    const auto stamp = step.use == Use::write || step.use == Use::touch ? stamp_of(step.path) : std::nullopt;
    if (!stamp || stamp->links < 2) continue;
    for (auto [name, end] = linked_.equal_range(stamp->identity); name != end; ++name) {
      const auto other = name->second != step.path ? stamp_of(name->second) : std::nullopt;
      if (other && other->same_entry(*stamp))
        steps.push_back({.path = name->second, .use = step.use, .sets_attributes = step.sets_attributes});
    }
  }
}

std::optional<Obstacle> Keeper::prepare(Steps& steps, const Terms& terms) {
  if (options_.announce && !terms.quiet &&
      std::ranges::any_of(steps, [&](const Step& step) { return is_users(step, terms); }))
    return Obstacle{.first_change = true};
  add_other_names(steps);
  Result<> prepared;
  for (auto step = steps.begin(); prepared && step != steps.end(); ++step)
    prepared = prepare_settled(*step, terms);
  if (prepared && !flush()) {
    const std::string cause = std::generic_category().message(errno);
    if (terms.waived) History::mark_incomplete(history_->descriptor());
    if (!terms.waived)
      prepared =
          fail(Code::unavailable,
               concat("the change of ", layout_.shown(steps.front().path), " cannot be recorded: ", cause),
               std::string(prune_advice));
  }
  if (!prepared) finish(steps);
  if (!prepared) return Obstacle{false, prepared.error()};
  ++count_;
  return std::nullopt;
}

void Keeper::hand_out(Step& step, const Descriptor& file, const std::string& sandbox) {
  const auto stamp = stamp_at(file.get(), "");
  if (!stamp) return;
  open_files_.add(step.path, stamp->identity, sandbox);
  step.known = stamp;
}

/// A file that was written may have its old size and time, as after `cp -p`.
void Keeper::tell_apart(const std::string& path, Edit& edit) const {
  if (edit.keeping != Keeping::stored || !edit.left.content.empty() || edit.left.type != FileType::file ||
      !edit.before.is_like(edit.left))
    return;
  Mark before = edit.before;
  Mark left = edit.left;
  before.add_digest(history_->path_of(edit.file));
  left.add_digest(path);
  if (before.is_like(left)) return;
  edit.before = std::move(before);
  edit.left = std::move(left);
}

/// A source that is moved into place keeps its time. What a trial has built since from the old source would
/// then pass for up to date.
void Keeper::outdate_builds(const std::string& path, Edit& edit) const {
  if (options_.trial || edit.before.type != FileType::file || edit.left.type != FileType::file ||
      edit.left.content.empty() || edit.left.content == edit.before.content ||
      edit.left.modified > trial_output_.last_added())
    return;
  set_modified(path, std::nullopt);
  edit.left.modified = stamp_of(path).value_or(Stamp()).modified;
}

void Keeper::close(Edits::iterator edit, const std::optional<Stamp>& stamp) {
  const std::string& path = edit->first;
  Edit& closed = edit->second;
  closed.open = false;
  closed.left = Mark::of(path, stamp, is_plain_file(stamp) && is_source(path));
  if (stamp && closed.before.attributes) closed.left.attributes = attributes_of(path);
  tell_apart(path, closed);
  outdate_builds(path, closed);
  sorter_.notice(path);
  if (is_plain_file(stamp) && stamp->links > 1) {
    const auto [first, last] = linked_.equal_range(stamp->identity);
    if (std::none_of(first, last, [&](const auto& name) { return name.second == path; }))
      linked_.emplace(stamp->identity, path);
  }
  if (closed.before.type || closed.is_change()) return note(path, closed);
  forget(edit);
}

void Keeper::finish(const Steps& steps, bool forestalled) {
  for (const auto& [owner, path] : std::exchange(stored_by_name_, {})) {
    Edit& edit = edits_.at(owner);
    const auto stored = stamp_of(history_->path_of(edit.file));
    if (!stored || !stored->same_entry(stamp_of(path).value_or(Stamp()))) continue;
    ::unlink(history_->path_of(std::exchange(edit.file, {})).c_str());
    std::ignore = keep_original(owner, edit, {path, Use::touch}, {});
    note(owner, edit);
  }
  for (const Step& step : steps) {
    const auto edit = edit_at(step.path);
    if (edit == edits_.end() || !edit->second.open) continue;
    const auto stamp = step.stamp();
    OpenFile* file = is_plain_file(stamp) ? open_files_.find(stamp->identity) : nullptr;
    if (file != nullptr) file->paths.insert(step.path);
    if (file != nullptr && file->is_written()) {
      edit->second.left = Mark::of(step.path, stamp, false);
    } else if (forestalled) {
      edit->second.open = false;
      edit->second.is_change() ? note(step.path, edit->second) : void(forget(edit));
    } else {
      close(edit, stamp);
    }
  }
  flush();
}

void Keeper::close_unless_replaced(const std::string& path, std::uint64_t identity) {
  const auto edit = edit_at(path);
  if (edit == edits_.end() || !edit->second.open || edit->second.left.identity != identity) return;
  // A link on the way does no harm, since the identity tells the file.
  if (const auto stamp = stamp_at(AT_FDCWD, path.c_str()); stamp && stamp->identity == identity)
    return close(edit, stamp);
  edit->second.open = false;
  edit->second.left = Mark::unknown();
  note(path, edit->second);
}

void Keeper::note_closings() {
  constexpr std::size_t most_unwritten = 4096;
  bool has_users = false;
  for (const auto& [identity, shared] : open_files_.take_closings()) {
    const OpenFile& file = *open_files_.find(identity);
    bool watched_on = file.opens > 0;
    for (const std::string& path : file.paths) {
      if (file.opens == 0) close_unless_replaced(path, identity);
      const auto edit = edit_at(path);
      if (edit == edits_.end() || edit->second.left.identity != identity) continue;
      // A file of the user's stays watched. If it is closed once more, or is still being written, the first
      // to close it may have been someone else, whose work then went into the mark.
      const bool is_users = edit->second.before.type || !edit->second.left.content.empty();
      watched_on |= is_users;
      has_users |= is_users;
      const bool closed_again =
          shared && stamp_of(path).value_or(Stamp()).modified == edit->second.left.modified;
      if (file.resting || !(closed_again || (is_users && file.opens == 0 && is_still_written(path))))
        continue;
      edit->second.mixed = true;
      note(path, edit->second);
    }
    if (!watched_on) open_files_.remove(identity);
  }
  // While others are being written, the next record takes these along.
  if (!open_files_.any_is_written() || unwritten_.size() > most_unwritten || has_users) flush();
}

void Keeper::rest(const std::string& sandbox, bool gone) {
  if (open_files_.all().empty()) return;
  note_closings();
  for (const std::uint64_t identity : open_files_.of_sandbox(sandbox)) {
    const OpenFile& file = *open_files_.find(identity);
    for (const std::string& path : file.paths) close_unless_replaced(path, identity);
    gone || file.opens == 0 ? open_files_.remove(identity) : open_files_.set_resting(identity, true);
  }
  flush();
}

void Keeper::look_again() {
  sorter_.forget();
  if (!open_files_.all().empty()) note_closings();
}

void Keeper::wake(const std::string& sandbox) {
  look_again();
  if (open_files_.all().empty()) return;
  Steps steps;
  for (const std::uint64_t identity : open_files_.of_sandbox(sandbox)) {
    const OpenFile& file = *open_files_.find(identity);
    if (!file.resting) continue;
    for (const std::string& path : file.paths) {
      if (file.opens > 0 && stamp_of(path).value_or(Stamp()).identity == identity)
        steps.push_back({path, Use::write});
    }
    open_files_.set_resting(identity, false);
  }
  // The shell has these open already, so nothing can hold it back.
  for (Step& step : steps) std::ignore = prepare_one(step, {.waived = true});
  count_ += steps.size();
  finish(steps);
}

bool Keeper::is_build_folder(const std::string& path) {
  return lies_in(path, layout_.root) && sorter_.sort_of(path, true) != Sort::source;
}

bool Keeper::writes_a_source() {
  return open_files_.is_any_written([&](const std::string& path) { return is_source(path); });
}

const Edits& Keeper::edits() {
  note_closings();
  if (std::ranges::none_of(edits_, [](const auto& it) { return it.second.open; })) return edits_;
  with_open_files_ = edits_;
  for (auto& [path, edit] : with_open_files_) {
    if (edit.open) edit.left = Mark::of(path, stamp_of(path), is_source(path));
  }
  return with_open_files_;
}

}  // namespace tenon::workspace
