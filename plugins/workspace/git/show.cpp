// git_show
#include "actions.hpp"
#include "history.hpp"
#include "patch.hpp"
#include "submodules.hpp"

namespace tenon::git {
namespace {

struct ShowInput {
  std::string revision = "HEAD";
  Words paths;
  bool stat = false;
  std::uint32_t max_bytes = default_patch_bytes;
  static constexpr auto fields = tenon::fields(
      field("revision", &ShowInput::revision, "A commit, or COMMIT:PATH for a file as it was then")
          .positional()
          .defaulted(),
      field("paths", &ShowInput::paths, "Only the changes to these").positional().path().defaulted(),
      field("stat", &ShowInput::stat, "Only the files and their counts of lines"),
      field("maxBytes", &ShowInput::max_bytes, "Of the diff or the file")
          .range(1, most_patch_bytes)
          .defaulted());
};

struct OldFile {
  std::string path;
  std::string content;
  bool binary = false;
  bool truncated = false;
  static constexpr auto fields = tenon::fields(
      field("path", &OldFile::path), field("content", &OldFile::content, "Empty for a binary file"),
      field("binary", &OldFile::binary), field("truncated", &OldFile::truncated));
};

struct Shown {
  Commit commit;
  std::optional<Patch> changes;
  std::optional<OldFile> file;
  static constexpr auto fields = tenon::fields(field("commit", &Shown::commit),
                                               field("changes", &Shown::changes, "Against its first parent"),
                                               field("file", &Shown::file, "For COMMIT:PATH"));
};

Result<OldFile> read_old_file(const Repository& repository, const std::string& id, const std::string& path,
                              std::uint32_t max_bytes) {
  TENON_TRY(name, repository.name_of(path));
  if (repository.conceals(name)) {
    return fail(Code::forbidden, concat(path, " may have held secrets"),
                "To open it, the user adds its path to the setting workspace.allow.");
  }
  TENON_TRY(entry, repository.read({"ls-tree", "-z", id, "--", ":(literal)" + name}));
  // "MODE TYPE ID\tNAME"
  std::string_view rest = entry;
  take_until(rest, ' ');
  const bool blob = take_until(rest, ' ') == "blob";
  const std::string object(take_until(rest, '\t'));
  if (!blob || take_until(rest, '\0') != name)
    return fail(Code::not_found, concat(short_id(id), " has no file ", path),
                "Give a file's path from the project root.");
  TENON_TRY(start, repository.read_start({"cat-file", "blob", object}, max_bytes));
  OldFile file{repository.path_of(name), std::move(start.first)};
  file.binary = file.content.find('\0') != std::string::npos;
  file.truncated = !start.second && !file.binary;
  if (file.binary) file.content.clear();
  if (file.truncated) cut_at_line(file.content);
  return file;
}

Result<Shown> show_revision(const ShowInput& input, Call& call) {
  const auto colon = input.revision.find(':');
  const bool names_a_file = colon != std::string::npos && colon != 0;
  TENON_TRY(repository, open_for(call, names_a_file ? Words{input.revision.substr(colon + 1)} : input.paths));
  TENON_TRY(commit, read_commit(repository, colon == 0 ? input.revision : input.revision.substr(0, colon)));
  const std::string id = commit.id;
  if (colon != std::string::npos) {
    TENON_TRY(file, read_old_file(repository, id, input.revision.substr(colon + 1), input.max_bytes));
    return Shown{.commit = std::move(commit), .file = std::move(file)};
  }
  TENON_CHECK(check_paths_are_known(repository, input.paths, id));
  TENON_TRY(changes, compare(repository, {.command = {"diff-tree", "-r", "--root", "--no-commit-id",
                                                      "--diff-merges=first-parent", id},
                                          .paths = input.paths,
                                          .counts_only = input.stat,
                                          .max_bytes = input.max_bytes}));
  return Shown{std::move(commit), std::move(changes)};
}

std::string shown_text(const Shown& shown) {
  if (const auto& file = shown.file) {
    if (file->binary || file->content.empty())
      return file->binary ? "[a binary file]\n" : "[an empty file]\n";
    return file->content + (file->truncated ? "\n[the rest is left out: raise maxBytes]\n" : "");
  }
  const Commit& commit = shown.commit;
  return printable(concat("commit ", commit.id, "\nAuthor: ", commit.author, " <", commit.email,
                          ">\nDate: ", commit.date, "\n\n", commit.subject, "\n\n",
                          commit.body ? *commit.body + "\n\n" : "")) +
         patch_text(shown.changes.value_or(Patch()));
}

}  // namespace

void add_show(Module& module) {
  module.action("git show", "Show a commit with its changes, or a file as it was in one", show_revision)
      .audience(Audience::all)
      .read_only()
      .idempotent()
      .untrusted()
      .render(shown_text)
      .set("rendersForModels", true);
}

}  // namespace tenon::git
