#include "sources/git.hpp"

#include "common/environment.hpp"
#include "common/replacing.hpp"
#include "format/crypto.hpp"
#include "store/disk.hpp"
#include "tenon/support/process.hpp"

namespace tenon::bundle {
namespace {

bool is_commit(std::string_view text, std::size_t shortest = 40) {
  return text.size() >= shortest && text.size() <= 64 &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

class Git {
 public:
  Git(Call& call, std::string program, fs::path folder)
      : call_(call), program_(std::move(program)), folder_(std::move(folder)) {}

  /// Gives its output's first line.
  Result<std::string> run(std::vector<std::string> words) const {
    words.insert(words.begin(), {program_, "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false",
                                 "-c", "core.symlinks=true", "-c", "gc.auto=0", "-c",
                                 "maintenance.auto=false", "--git-dir", folder_ / "git"});
    auto environment = current_environment();
    std::erase_if(environment, [](const std::string& it) {
      return it.starts_with("GIT_WORK_TREE=") || it.starts_with("GIT_INDEX_FILE=");
    });
    // A lock file or a marketplace chooses the URL, and ext:: would run a command.
    environment.insert(environment.begin(),
                       {"GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_TERMINAL_PROMPT=0"});
    const Wakeup stop;
    const auto watch = call_.on_cancel([&] { stop.raise(); });
    TENON_TRY(
        ran,
        run_process({.arguments = std::move(words), .environment = std::move(environment), .folder = folder_},
                    {.timeout = std::chrono::minutes(10), .cancel = &stop}));
    TENON_CHECK(call_.proceed());
    if (ran.status == 0) return std::string(trim(split(ran.out, '\n').front()));
    return fail(Code::unavailable,
                ran.timed_out ? "it took too long" : one_line(split(trim(ran.err), '\n').front()),
                "Check the URL and the ref, and that `git clone` works for it.");
  }

  Result<std::string> fetch(const std::string& repository, const std::string& wanted) const {
    auto shallow = run(
        {"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--depth=1", "--", repository, wanted});
    if (shallow) return run({"rev-parse", "FETCH_HEAD^{commit}"});
    // Not every server gives a commit by its number, or part of a history.
    if (!run({"fetch", "--quiet", "--no-recurse-submodules", "--", repository, "+refs/heads/*:refs/heads/*",
              "+refs/tags/*:refs/tags/*"}))
      return shallow;
    if (wanted == "HEAD")
      return run({"fetch", "--quiet", "--", repository, wanted}).and_then([&](const auto&) {
        return run({"rev-parse", "FETCH_HEAD"});
      });
    const auto found = run({"rev-parse", "--verify", "--end-of-options", wanted + "^{commit}"});
    return found ? found : shallow;
  }

 private:
  Call& call_;
  std::string program_;
  fs::path folder_;
};

void remove_unused(const fs::path& all) {
  for (const std::string& name : names_in(all)) {
    std::error_code fault;
    if (fs::file_time_type::clock::now() - fs::last_write_time(all / name, fault) < std::chrono::days(7))
      continue;
    // A kill must not leave half of it under its name.
    if (const fs::path aside = all / concat('.', random_token()); move_path(all / name, aside))
      remove_tree(aside);
  }
}

Result<std::string> fetch_into(Call& call, const GitPlace& place, const std::string& wanted,
                               const fs::path& work, const std::string& name) {
  const auto program = find_program_outside("git", environment_variable("PATH", "/usr/bin:/bin"),
                                            call.instance().root().native());
  if (!program) return fail(Code::unavailable, "git is not installed", "Install git.");
  const Git git(call, *program, work);
  TENON_CHECK(make_folders(work / "files" / name));
  TENON_CHECK(git.run({"init", "--quiet", "--bare", "--template="}));
  // The same commit must give the same bytes everywhere.
  TENON_CHECK(replace_file(work / "git/info/attributes",
                           "* -text -eol -filter -ident -working-tree-encoding\n", {.durable = false}));
  TENON_TRY(commit, git.fetch(place.repository, wanted));
  TENON_CHECK(git.run({"--work-tree", work / "files" / name, "read-tree", "--reset", "-u",
                       "--no-recurse-submodules", commit}));
  return std::move(commit);
}

}  // namespace

Result<Checkout> check_out(Call& call, const GitPlace& place, const std::optional<std::string>& commit) {
  const std::string shown = one_line(recorded_source(place.repository, "/"));
  const std::string wanted = commit.value_or(place.ref.empty() ? "HEAD" : place.ref);
  if ((commit && !is_commit(*commit, 7)) || wanted.find_first_of(":*\n") != std::string::npos ||
      wanted.starts_with('-'))
    return fail(Code::validation, concat("'", one_line(wanted), "' is no commit, branch or tag"),
                "Write URL#REF, or URL#REF:FOLDER.");
  TENON_CHECK(make_folders(call.instance().cache_folder() / "git"));
  const fs::path all = fs::canonical(call.instance().cache_folder() / "git");
  // A plugin without a manifest is named like its repository.
  const auto last = split(split(trim(shown, "/#"), '/').back(), ':').back();
  const std::string name(last.size() > 4 && last.ends_with(".git") ? last.substr(0, last.size() - 4)
                         : last.starts_with('.')                   ? "plugin"
                                                                   : last);
  const auto place_of = [&](const std::string& number) {
    return all / concat(sha256_hex(shown).substr(0, 16), '-', number);
  };
  if (is_commit(wanted) && ::utimensat(AT_FDCWD, place_of(wanted).c_str(), nullptr, 0) == 0)
    return Checkout{place_of(wanted) / name, wanted};

  call.emit({{"type", "progress"}, {"message", concat("Fetching ", shown)}});
  remove_unused(all);
  const fs::path work = all / concat('.', random_token());
  const auto fetched = fetch_into(call, place, wanted, work, name);
  if (fetched) ::syncfs(Descriptor(::open(work.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
  // Another process may have been quicker.
  if (fetched && !move_path(work / "files", place_of(*fetched)))
    ::utimensat(AT_FDCWD, place_of(*fetched).c_str(), nullptr, 0);
  remove_tree(work);
  if (!fetched)
    return fail(
        fetched.error().code,
        concat("cannot fetch ", shown, ": ", replace_all(fetched.error().message, place.repository, shown)),
        fetched.error().hint);
  return Checkout{place_of(*fetched) / name, *fetched};
}

}  // namespace tenon::bundle
