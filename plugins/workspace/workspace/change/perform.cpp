#include "change/perform.hpp"

#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

/// They must keep their mode, as they keep their content.
bool has_other_names(const JailedPath& path) {
  const auto stamp = stamp_of(path.real());
  return stamp && stamp->type == FileType::file && stamp->links > 1;
}

mode_t mode_after(const Operation& operation, mode_t before) {
  const mode_t mode = operation.mode.value_or(before);
  if (!operation.executable) return mode;
  // As in git, whoever may read it may run it.
  return *operation.executable ? mode | ((mode & 0444U) >> 2) : mode & ~0111U;
}

Result<> draft_one(const Checked& checked, Overlay& files) {
  const Operation& operation = *checked.operation;
  const std::string& real = checked.path.real();
  if (checked.spared) return {};
  if (checked.effect == Effect::deleted) return files.remove(real);
  if (operation.action == Action::link) return files.put(real, FileType::link, operation.to);
  if (operation.action == Action::write) TENON_CHECK(files.put(real, FileType::file, checked.content));
  if (checked.to) TENON_CHECK(files.move(real, checked.to->real()));
  const std::string& place = checked.to ? checked.to->real() : real;
  const auto stamp = files.stamp(place);
  return stamp ? files.change_mode(place, mode_after(operation, stamp->mode)) : Result<>();
}

Result<> perform_one(const Checked& checked, const std::string& staged, Transaction& transaction) {
  const Operation& operation = *checked.operation;
  if (checked.spared) return {};
  if (checked.effect == Effect::deleted) return transaction.remove(checked.path);
  if (operation.action == Action::link) return transaction.link(checked.path, operation.to);
  if (checked.independent) {
    TENON_CHECK(transaction.install(staged, checked.path));
  } else if (operation.action == Action::write) {
    TENON_CHECK(transaction.write(checked.path, checked.content, operation.mode));
  }
  if (checked.to) {
    if (checked.effect == Effect::changed) TENON_CHECK(transaction.remove(*checked.to));
    TENON_CHECK(transaction.move(checked.path, *checked.to));
  }
  const JailedPath& path = checked.to ? *checked.to : checked.path;
  const auto stamp = stamp_of(path.real());
  if (!stamp) return fail(system_error("change", path.shown()));
  const mode_t mode = mode_after(operation, stamp->mode);
  if (mode == stamp->mode || stamp->type == FileType::link) return {};
  if (!checked.to && has_other_names(path) && !separate_file(path.real(), *stamp))
    return fail(system_error("change the mode of", path.shown()));
  return transaction.mode(path, mode);
}

}  // namespace

Result<> perform(const std::vector<Checked>& operations, Overlay& files) {
  for (const Checked& checked : operations) TENON_CHECK(draft_one(checked, files));
  return {};
}

Steps steps_of(const std::vector<Checked>& operations, const std::string& root) {
  Steps steps;
  Folders seen;
  const auto add = [&](Step step) {
    if (!lies_in(step.path, root) || !seen.insert(step.path).second || in_git_folder(step.path, root)) return;
    steps.push_back(std::move(step));
  };
  for (const Checked& checked : operations) {
    if (checked.spared) continue;
    const std::string& path = checked.path.real();
    Use use = checked.operation->action == Action::mode ? Use::touch : checked.to ? Use::move : Use::replace;
    // A later operation may change the file in its new place, unnoticed.
    if (use != Use::replace && operations.size() > 1) use = Use::write;
    if (checked.to && !lies_in(checked.to->real(), root)) use = Use::write;
    std::vector<std::string> whole{path};
    if (use == Use::touch && has_other_names(checked.path)) use = Use::write;
    if (checked.operation->action != Action::mode) {
      walk_tree(path, [&](const std::string& held, const Stamp& /*listed*/) {
        whole.push_back(held);
        return true;
      });
      std::ranges::copy(all_below(seen, path), std::back_inserter(whole));
    }
    for (const std::string& each : whole) add({each, use});
    const std::string& place = checked.to ? checked.to->real() : path;
    for (auto way = parent_of(place); !stamp_of(way) && errno == ENOENT; way = parent_of(way))
      add({.path = std::string(way), .makes_folder = true});
    for (const std::string& each : checked.to ? whole : std::vector<std::string>())
      add({rebased(each, path, place), Use::replace, each});
  }
  return steps;
}

Result<> perform(const std::vector<Checked>& operations, const ProjectLock& held, const Keeper* keeper) {
  constexpr std::size_t most_flushed_singly = 32;
  Transaction transaction(held, operations.size() > 1);
  // With the contents written first, the files change within moments of one another.
  std::vector<std::string> staged(operations.size());
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const Checked& checked = operations[i];
    if (!checked.independent) continue;
    TENON_TRY(name, transaction.prepare(checked.path, checked.content, checked.operation->mode,
                                        operations.size() <= most_flushed_singly));
    staged[i] = std::move(name);
  }
  TENON_CHECK(transaction.flush_disks());
  for (std::size_t i = 0; i < operations.size(); ++i)
    TENON_CHECK(perform_one(operations[i], staged[i], transaction));
  if (keeper != nullptr) keeper->show_life();
  return transaction.commit();
}

}  // namespace tenon::workspace
