#include "patch.hpp"

namespace tenon::git {
namespace {

constexpr std::size_t most_listed_files = 1000;

/// Pathspecs that leave out the hidden ones among the files that differ. Git then never opens them, and
/// finds no rename to or from one.
Result<Words> exclusions(const Repository& repository, const Words& command, const Words& specs) {
  TENON_TRY(text, repository.read(command +
                                  Words{"--name-only", "-z", "--no-renames", "--no-relative", "--"} + specs));
  std::set<std::string> excluded;
  for (std::string& name : nul_items(text)) {
    if (!repository.conceals(name)) continue;
    // One for a whole hidden folder. A name that is not UTF-8 cannot be sent, so its folder goes too.
    for (auto end = name.rfind('/'); end != std::string::npos; end = name.rfind('/')) {
      if (is_utf8(name) && !repository.is_hidden(name.substr(0, end))) break;
      name.resize(end);
    }
    if (!is_utf8(name))
      return fail(Code::validation, "a hidden file's name is not UTF-8", "Name the paths to compare.");
    excluded.insert(":(exclude,literal)" + name);
  }
  return Words(excluded.begin(), excluded.end());
}

/// Takes the output of `--numstat -z` off the text, with the NUL that parts it from a patch.
std::vector<FileLines> take_counts(std::string_view& text) {
  std::vector<FileLines> files;
  for (auto line = take_until(text, '\0'); !line.empty(); line = take_until(text, '\0')) {
    const std::string added(take_until(line, '\t'));
    const std::string deleted(take_until(line, '\t'));
    FileLines file{.path = std::string(line), .binary = added == "-"};
    file.added = std::strtoull(added.c_str(), nullptr, 10);
    file.deleted = std::strtoull(deleted.c_str(), nullptr, 10);
    if (line.empty()) {
      file.from = take_until(text, '\0');
      file.path = take_until(text, '\0');
    }
    files.push_back(std::move(file));
  }
  return files;
}

/// In one pass of git's over the files, where that can be. It lists them all.
Result<Patch> read_patch(const Repository& repository, const Words& command, const Words& scope,
                         const Comparison& comparison) {
  constexpr std::uint32_t room_for_counts = 1U << 20;
  const Words counts{"--numstat", "-z"};
  const Words lines{concat("--unified=", comparison.context)};
  std::pair<std::string, bool> start;
  if (!comparison.counts_only) {
    TENON_TRY(both, repository.read_start(command + counts + lines + scope,
                                          comparison.max_bytes + room_for_counts));
    start = std::move(both);
  }
  const auto end_of_counts = start.first.find(std::string_view("\0\0", 2));
  // Git prints the patch of a file in conflict before the counts.
  if ((!start.second && end_of_counts >= room_for_counts) || start.first.starts_with("diff ")) {
    TENON_TRY(listing, repository.read(command + counts + scope));
    TENON_TRY(text, comparison.counts_only
                        ? std::pair(std::string(), true)
                        : repository.read_start(command + lines + scope, comparison.max_bytes));
    start = {concat(listing, '\0', text.first), text.second};
  }
  std::string_view rest = start.first;
  Patch patch{.files = take_counts(rest)};
  patch.patch = rest.substr(0, comparison.max_bytes);
  patch.truncated = !start.second || rest.size() > comparison.max_bytes;
  if (patch.truncated) cut_at_line(patch.patch);
  return patch;
}

}  // namespace

void cut_at_line(std::string& text) {
  if (const auto end = text.rfind('\n'); end != std::string::npos) text.resize(end + 1);
}

Result<Patch> compare(const Repository& repository, const Comparison& comparison) {
  TENON_TRY(specs, repository.pathspecs(comparison.paths));
  const Words command = comparison.command + Words{"--no-ext-diff",
                                                   "--no-textconv",
                                                   "--no-color",
                                                   "--submodule=short",
                                                   "--ignore-submodules=dirty",
                                                   "--src-prefix=a/" + repository.place(),
                                                   "--dst-prefix=b/" + repository.place()};
  const Words whole =
      command + Words{"--find-renames",
                      repository.prefix().empty() ? "--no-relative" : "--relative=" + repository.prefix()};
  auto patch = read_patch(repository, whole, Words{"--"} + specs, comparison);
  // Most changes touch nothing that is hidden, so git is asked which to leave out only once one does.
  const auto is_hidden = [&](const FileLines& file) {
    return repository.conceals(repository.prefix() + file.path) ||
           (file.from && repository.conceals(repository.prefix() + *file.from));
  };
  if (!patch || std::ranges::any_of(patch->files, is_hidden)) {
    TENON_TRY(excluded, exclusions(repository, command, specs));
    patch = read_patch(repository, whole, Words{"--"} + specs + excluded, comparison);
  }
  TENON_CHECK(patch);
  for (FileLines& file : patch->files) {
    file.path.insert(0, repository.place());
    if (file.from) file.from->insert(0, repository.place());
  }
  if (patch->files.size() > most_listed_files) {
    patch->files.resize(most_listed_files);
    patch->truncated = true;
  }
  return patch;
}

std::string patch_text(const Patch& patch) {
  if (patch.files.empty()) return "No differences.\n";
  if (!patch.truncated && !patch.patch.empty()) return patch.patch;
  std::string text;
  for (const FileLines& file : patch.files) {
    text += concat(file.from ? *file.from + " -> " : "", file.path, " | ",
                   file.binary ? "binary" : concat('+', file.added, " -", file.deleted), '\n');
  }
  return concat(printable(text), patch.patch,
                patch.truncated ? "\n[the rest is left out: name fewer paths]\n" : "");
}

}  // namespace tenon::git
