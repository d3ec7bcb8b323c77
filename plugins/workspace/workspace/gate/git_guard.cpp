#include "gate/git_guard.hpp"

#include "common/secret_files.hpp"
#include "disk/paths.hpp"
#include "rules/git_index.hpp"
#include "secrets/history.hpp"

namespace tenon::workspace {
namespace {

/// It has the time and the commit with which the repository began, and so tells a copy from another.
std::string first_logged(const Descriptor& log) {
  std::array<char, 128> start{};
  return {start.data(),
          static_cast<std::size_t>(std::max<ssize_t>(0, ::pread(log.get(), start.data(), start.size(), 0)))};
}

}  // namespace

/// For a copy of the project's repository, as in /tmp, that is the project's.
std::optional<Repository> GitGuard::repository_of(const std::string& own, const std::string& folder,
                                                  const Requester& requester) const {
  const Layout& layout = rules_.layout();
  if (area_of(layout.areas, own) != nullptr) {
    for (const std::string& place : {folder, own}) {
      auto found = Repository::around(place);
      if (found && (found->common_folder == own || found->own_folder == own)) return found;
    }
  }
  auto original = Repository::around(layout.root);
  if (!original || !requester.open(own + "/objects", O_PATH | O_DIRECTORY)) return std::nullopt;
  const std::string start =
      first_logged(open_exact(original->common_folder + "/logs/HEAD", O_RDONLY | O_NONBLOCK));
  return start == first_logged(requester.open(own + "/logs/HEAD", O_RDONLY | O_NONBLOCK)) ? original
                                                                                          : std::nullopt;
}

void GitGuard::read_index(const Repository& repository, const Rules& hiding) {
  constexpr char assume_unchanged = '\x80';
  const std::string file = child_of(repository.own_folder, "index");
  if (const auto stamp = stamp_of(file); std::exchange(index_, stamp) == stamp) return;
  tracked_keys_.clear();
  allowed_ = {};
  quiet_index_ = read_file(file, std::size_t{1} << 30).value_or("");
  bool changed = false;
  for (const auto& [name, flags_at] : entries_in_index(quiet_index_, repository.id_bytes())) {
    const std::string path = child_of(repository.work_tree, name);
    const bool named = has_a_secret_name(rules_.layout(), path);
    auto secret = named || may_be_a_key(name) ? rules_.secret(path) : std::nullopt;
    if (!secret && strictest(hiding, path) == nullptr) continue;
    quiet_index_[flags_at] |= assume_unchanged;
    changed = true;
    if (secret && !named) tracked_keys_.push_back(Rule::exact(path, std::move(secret->ruling)));
  }
  if (!changed) quiet_index_.clear();
}

std::optional<Answer> GitGuard::answer(const Descriptor& file, const std::string& path, unsigned flags,
                                       const Requester& requester) {
  const bool attributes = path.ends_with("/info/attributes");
  const bool index = path.ends_with("/index");
  if ((!attributes && !(file && (index || path.ends_with("/HEAD")))) ||
      !requester.program().starts_with("git"))
    return std::nullopt;
  const Layout& layout = rules_.layout();
  const std::string folder = without_dots(requester.absolute(AT_FDCWD, ".").value_or("/"));
  const std::string own(parent_of(attributes ? parent_of(path) : path));
  const auto repository = repository_of(own, folder, requester);
  if (!repository) return std::nullopt;
  Rules hiding = rules_.hiding_along(path);
  read_index(*repository, hiding);
  if (index) {
    if (quiet_index_.empty() || own != repository->own_folder) return std::nullopt;
    // Git reads again the files that are as new as its index.
    Answer quiet = Answer::holding(quiet_index_, flags);
    struct stat real{};
    if (::fstat(file.get(), &real) == 0)
      ::futimens(quiet.file.get(), std::array{real.st_atim, real.st_mtim}.data());
    return quiet;
  }
  hiding.insert(hiding.end(), tracked_keys_.begin(), tracked_keys_.end());
  // Git reads HEAD first of all, and several times.
  const auto arguments = requester.arguments();
  auto asked = std::tuple(own, folder, arguments, requester.thread());
  if (asked != allowed_) past_keys_ = past_keys(layout, repository->work_tree, arguments);
  if (past_keys_) hiding.insert(hiding.end(), past_keys_->begin(), past_keys_->end());
  if (attributes) {
    return Answer::holding((file ? read_file(path_of(file)).value_or("") : "") +
                               concealing_attributes(layout, hiding, repository->work_tree),
                           flags);
  }
  if (asked == allowed_) return std::nullopt;
  const auto refusal = past_keys_ ? history_refusal(layout, hiding, repository->work_tree, folder, arguments)
                                  : unknown_history();
  if (!refusal) {
    allowed_ = std::move(asked);
    return std::nullopt;
  }
  rules_.note_refusal("git", *refusal);
  return Answer::failure(EACCES);
}

}  // namespace tenon::workspace
