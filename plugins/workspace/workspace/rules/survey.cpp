#include "rules/survey.hpp"

#include <deque>

#include "disk/paths.hpp"
#include "disk/records.hpp"

namespace tenon::workspace {
namespace {

/// In entries listed. It comes to about half a millisecond.
constexpr std::size_t near_effort = 1200;
constexpr std::size_t effort_of_a_folder = 24;
constexpr std::int64_t far_part_lasts = 60'000 * millisecond;

bool adds_rules(const Layout& layout, const std::string& folder, std::string_view name, const Stamp& listed) {
  return name == ".git" ||
         (listed.type == FileType::link && std::ranges::any_of(layout.rules, [&](const Rule& rule) {
            return rule.fits(name) && rule.applies_in(folder);
          }));
}

struct Findings {
  Folders notable;
  Entries listed;
  bool complete = true;
};

/// Breadth first, while `goes_on` with the effort so far.
Findings find_notable(const Layout& layout, const std::function<bool(std::size_t)>& goes_on) {
  Findings found;
  std::size_t effort = 0;
  for (std::deque<std::string> pending{layout.root}; !pending.empty(); pending.pop_front()) {
    if (!goes_on(effort)) {
      found.complete = false;
      break;
    }
    const std::string& folder = pending.front();
    effort += effort_of_a_folder;
    const Descriptor opened = open_exact(folder, O_RDONLY | O_DIRECTORY);
    const auto stamp = opened ? stamp_at(opened.get(), "") : std::nullopt;
    if (!stamp || has(layout.busy_folders, folder)) continue;
    found.listed.emplace_back(folder, *stamp);
    list_entries(opened.get(), [&](std::string_view name, const Stamp& listed) {
      ++effort;
      if (adds_rules(layout, folder, name, listed)) found.notable.insert(folder);
      if (listed.is_folder() && name != ".git") pending.push_back(child_of(folder, name));
    });
  }
  return found;
}

/// Other rules name other links.
std::string far_part_file(const Layout& layout) {
  std::string patterns;
  for (const Rule& rule : layout.rules) patterns += rule.spans_folders() ? rule.glob() + '\n' : "";
  return concat(layout.project_state(), "/notable/", digest(patterns));
}

void store_far_part(const Layout& layout, const Folders& notable) {
  std::string text;
  for (const std::string& folder : notable) text += record_text<1>({folder});
  const std::string file = far_part_file(layout);
  if (make_folders(parent_of(file), 0700)) std::ignore = replace_file(file, text, {.durable = false});
}

}  // namespace

bool is_notable(const Layout& layout, const std::string& folder) {
  const Descriptor opened = open_exact(folder, O_RDONLY | O_DIRECTORY);
  bool notable = false;
  if (opened) {
    list_entries(opened.get(), [&](const char* name, const Stamp& listed) {
      notable = notable || adds_rules(layout, folder, name, listed);
    });
  }
  return notable;
}

bool Survey::is_current() const {
  return !listed_.empty() && std::ranges::all_of(listed_, [](const auto& folder) {
    return stamp_at(AT_FDCWD, folder.first.c_str()) == folder.second;
  });
}

Folders Survey::notable() {
  const std::scoped_lock own(mutex_);
  if (!is_current()) {
    const std::int64_t began = clock_now();
    Findings found = find_notable(layout_, [](std::size_t effort) { return effort < near_effort; });
    // A second change within the same tick of the clock would not show.
    const bool changing = std::ranges::any_of(found.listed, [&](const auto& folder) {
      return folder.second.changed + (20 * millisecond) >= began;
    });
    near_ = std::move(found.notable);
    listed_ = changing ? Entries() : std::move(found.listed);
    complete_ = found.complete;
  }
  if (complete_) return near_;
  if (far_recalled_ + far_part_lasts < clock_now()) recall_far_part();
  Folders all = near_;
  all.insert(far_.begin(), far_.end());
  return all;
}

void Survey::recall_far_part() {
  far_recalled_ = clock_now();
  const std::string file = far_part_file(layout_);
  const auto stored = stamp_of(file);
  const std::int64_t age = far_recalled_ - (stored ? stored->modified : 0);
  // The user's own patterns are worth a wait, once a day at most.
  if (layout_.has_patterns && age > one_day) {
    far_ = find_notable(layout_, [](std::size_t /*effort*/) { return true; }).notable;
    return store_far_part(layout_, far_);
  }
  for (auto& [folder] : parse_records<1>(read_file(file).value_or(""))) far_.insert(std::move(folder));
  if (age > far_part_lasts && !walker_.joinable())
    walker_ = std::jthread([this](const std::stop_token& stop) { walk_far_part(stop); });
}

void Survey::walk_far_part(const std::stop_token& stop) {
  // A short command is over by then, and pays nothing.
  constexpr std::chrono::milliseconds delay(250);
  std::condition_variable_any never;
  std::unique_lock own(mutex_);
  for (std::int64_t walked = 0;
       !never.wait_for(own, stop, delay + std::chrono::nanoseconds(walked == 0 ? 0 : far_part_lasts),
                       [&] { return stop.stop_requested(); });) {
    // Nobody has asked since the last walk.
    if (far_recalled_ < walked) continue;
    own.unlock();
    walked = clock_now();
    Findings found = find_notable(layout_, [&](std::size_t /*effort*/) { return !stop.stop_requested(); });
    if (found.complete) store_far_part(layout_, found.notable);
    own.lock();
    if (found.complete) far_ = std::move(found.notable);
  }
}

}  // namespace tenon::workspace
