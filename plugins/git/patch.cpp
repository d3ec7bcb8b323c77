#include "patch.hpp"

namespace tenon::git {
namespace {

constexpr std::size_t most_listed_files = 1000;

/// Pathspecs that leave out the hidden ones among the files that differ. Git then never opens them, and
/// finds no rename to or from one.
Result<Words> exclusions(const Repository& repository, const Words& command, const Words& specs) {
  if (!repository.hides_anything()) return {};
  TENON_TRY(text, repository.read(command +
                                  Words{"--name-only", "-z", "--no-renames", "--no-relative", "--"} + specs));
  std::set<std::string> excluded;
  for (std::string& name : nul_items(text)) {
    if (!repository.is_hidden(name)) continue;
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

/// Reads the output of `--numstat -z`.
void add_counts(Patch& patch, std::string_view text) {
  while (!text.empty() && patch.files.size() < most_listed_files) {
    auto line = take_until(text, '\0');
    const std::string added(take_until(line, '\t'));
    const std::string deleted(take_until(line, '\t'));
    FileLines file{.path = std::string(line), .binary = added == "-"};
    file.added = std::strtoull(added.c_str(), nullptr, 10);
    file.deleted = std::strtoull(deleted.c_str(), nullptr, 10);
    if (line.empty()) {
      file.from = take_until(text, '\0');
      file.path = take_until(text, '\0');
    }
    patch.files.push_back(std::move(file));
  }
  patch.truncated = !text.empty();
}

}  // namespace

void cut_at_line(std::string& text) {
  if (const auto end = text.rfind('\n'); end != std::string::npos) text.resize(end + 1);
}

Result<Patch> compare(const Repository& repository, const Comparison& comparison) {
  TENON_TRY(specs, repository.pathspecs(comparison.paths));
  Words command =
      comparison.command +
      Words{
          "--no-ext-diff",   "--no-textconv",  "--no-color", "--submodule=short", "--ignore-submodules=dirty",
          "--src-prefix=a/", "--dst-prefix=b/"};
  TENON_TRY(excluded, exclusions(repository, command, specs));
  command.emplace_back("--find-renames");
  command.push_back(repository.prefix().empty() ? "--no-relative" : "--relative=" + repository.prefix());
  const Words scope = Words{"--"} + specs + excluded;

  Patch patch;
  TENON_TRY(counts, repository.read(command + Words{"--numstat", "-z"} + scope));
  add_counts(patch, counts);
  if (comparison.counts_only || patch.files.empty()) return patch;
  TENON_TRY(start, repository.read_start(command + Words{concat("--unified=", comparison.context)} + scope,
                                         comparison.max_bytes));
  patch.patch = std::move(start.first);
  if (!start.second) cut_at_line(patch.patch);
  patch.truncated |= !start.second;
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
