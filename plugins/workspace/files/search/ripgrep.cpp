#include "search/ripgrep.hpp"

#include <cstdlib>
#include <future>

#include "common/git_history.hpp"
#include "look_alikes.hpp"
#include "search/tracked.hpp"
#include "tenon/support/open_exact.hpp"
#include "tenon/support/paths.hpp"
#include "tenon/support/process.hpp"

namespace tenon::files {
namespace {

/// An absolute glob names the folder to search.
void take_folder_from_glob(Scope& scope, const std::string& root) {
  if (!scope.glob || !scope.glob->starts_with('/')) return;
  const std::size_t plain = lies_in(*scope.glob, root) ? root.size() : 0;
  const auto slash = scope.glob->rfind('/', scope.glob->find_first_of("*?[{\\", plain));
  scope.path = scope.glob->substr(0, slash + 1);
  scope.glob = concat('.', scope.glob->substr(slash));
}

/// Ripgrep follows a link that it is given, and would wait at a pipe.
bool is_a_regular_file(const std::string& real) {
  struct stat status{};
  return ::fstat(open_exact(real, O_PATH).get(), &status) == 0 && S_ISREG(status.st_mode);
}

/// Ripgrep writes once for each file, and through a pipe each write would wake this thread. So its output
/// goes to a file in memory that cannot grow past the limit.
Result<Finished> run_into_memory(Launch launch, Call& call) {
  const Descriptor out(::memfd_create("ripgrep", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!out || ::ftruncate(out.get(), default_read_limit) != 0 ||
      ::fcntl(out.get(), F_ADD_SEALS, F_SEAL_GROW) != 0)
    return fail(system_error("create", "a file in memory"));
  TENON_TRY(err, memory_file(""));
  launch.descriptors = {-1, out.get(), err.get()};
  const Wakeup stop;
  const auto watch = call.on_cancel([&] { stop.raise(); });
  TENON_TRY(process, Process::start(launch));
  std::array<pollfd, 2> watched{{{process.descriptor(), POLLIN}, {stop.descriptor(), POLLIN}}};
  Finished ran{.timed_out = !wait_for_any(watched, Deadline(std::chrono::minutes(1)))};
  if (watched[0].revents == 0) return ran;
  ran.status = process.wait();
  const auto written = [](const Descriptor& file) {
    std::string text(static_cast<std::size_t>(std::max<off_t>(0, ::lseek(file.get(), 0, SEEK_CUR))), '\0');
    text.resize(
        static_cast<std::size_t>(std::max<ssize_t>(0, ::pread(file.get(), text.data(), text.size(), 0))));
    return text;
  };
  ran.out = written(out);
  ran.truncated = ran.out.size() == default_read_limit;
  // Past the limit it complains of its own output.
  if (!ran.truncated) ran.err = written(err);
  return ran;
}

}  // namespace

Result<std::string> find_ripgrep(const Call& call) {
  if (auto packaged = find_program("rg", "/usr/bin:/usr/local/bin")) return std::move(*packaged);
  const char* folders = std::getenv("PATH");
  for (const auto folder : split(folders != nullptr ? folders : "", ':')) {
    std::error_code fault;
    std::string program = std::filesystem::canonical(find_program("rg", folder).value_or(""), fault);
    if (fault) continue;
    TENON_TRY(decision, call.use(workspace::decide, {program, true}));
    if (decision.access == workspace::Access::outside) return program;
  }
  if (auto carried = find_program("rg", (call.instance().host_folder("prefix") / "libexec/tenon").native()))
    return std::move(*carried);
  return fail(Code::unavailable, "ripgrep (rg) is not installed outside the workspace",
              "Install the package ripgrep.");
}

Search::Search(Scope scope, workspace::SearchArea area) : scope_(std::move(scope)), area_(std::move(area)) {
  if (scope_.glob && !scope_.glob->empty()) selection_.emplace(*scope_.glob);
  for (const std::string& pattern : area_.hidden) hidden_.emplace_back(pattern);
}

Result<Search> Search::prepare(Scope scope, Call& call) {
  take_folder_from_glob(scope, call.instance().root());
  if (scope.glob && has(split(*scope.glob, '/'), ".."))
    return fail_at(scope.glob_field, concat("the glob '", *scope.glob, "' holds .."),
                   "Name the folder in path instead.");
  const auto locate = [&](const std::string& path) { return call.use(workspace::search_area, {path}); };
  TENON_TRY(area, with_look_alike(call, scope.path.empty() ? "." : scope.path, locate));
  if (area.type != workspace::FileType::file && area.type != workspace::FileType::folder)
    return fail(Code::validation, concat(area.path, " is neither a file nor a folder"), "Name one of those.");
  return Search(std::move(scope), std::move(area));
}

std::vector<std::string> Search::ignore_options(const std::string& root) const {
  if (scope_.ignored) return {"--no-ignore"};
  const bool in_project = !area_.path.starts_with('/');
  if (in_project && work_tree_around(root)) return {};
  // No repository says where the search for ignore files should stop.
  if (in_project && area_.path != ".") return {"--no-require-git"};
  return {"--no-require-git", "--no-ignore-parent"};
}

Result<std::string> Search::run(const std::vector<std::string>& arguments, Call& call) {
  const std::string root = call.instance().root();
  if (scope_.ignored || is_of_one_file() || !lies_in(area_.real_path, root))
    return run_over({area_.real_path}, arguments, call);
  auto listing = std::async(std::launch::async, tracked_yet_ignored, root, area_.real_path);
  TENON_TRY(output, run_over({area_.real_path}, arguments, call));
  std::vector<std::string> missed = listing.get();
  std::erase_if(missed, [&](const std::string& real) { return !admits(real) || !is_a_regular_file(real); });
  constexpr std::size_t most_arguments = 400;
  for (std::span<const std::string> rest(missed); !rest.empty() && !overflowed_;) {
    const auto some = rest.first(std::min(most_arguments, rest.size()));
    rest = rest.subspan(some.size());
    TENON_TRY(more, run_over({some.begin(), some.end()}, arguments, call));
    output += more;
    overflowed_ |= output.size() > default_read_limit;
  }
  return std::move(output);
}

Result<std::string> Search::run_over(const std::vector<std::string>& paths,
                                     const std::vector<std::string>& arguments, Call& call) {
  TENON_TRY(program, find_ripgrep(call));
  // A configuration file could name a program to run, and a complaint about an ignore file would quote it.
  Launch launch{.arguments = {program, "--no-config", "--no-messages", "--no-ignore-messages", "--hidden",
                              "--no-ignore-dot", "--glob=!.git", "--null"},
                .folder = "/"};
  for (const auto& more : {ignore_options(call.instance().root()),
                           selection_ ? selection_->ripgrep_options() : std::vector<std::string>(),
                           arguments,
                           {"--"},
                           paths})
    launch.arguments.insert(launch.arguments.end(), more.begin(), more.end());
  for (const char* name : {"HOME", "XDG_CONFIG_HOME"}) {
    if (const char* value = std::getenv(name)) launch.environment.push_back(concat(name, '=', value));
  }
  TENON_TRY(ran, run_into_memory(std::move(launch), call));
  TENON_CHECK(call.proceed());
  if (ran.timed_out)
    return fail(Code::timeout, "the search took more than a minute", "Name a smaller folder in path.");
  if (ran.status > 2)
    return fail(Code::unavailable, concat("ripgrep ended with status ", ran.status),
                "Try a simpler pattern, or a smaller folder.");
  // With no message, status 2 stands for files that could not be read.
  if (ran.status == 2 && !ran.err.empty()) {
    return fail_at("/pattern", std::string(trim(ran.err.substr(0, ran.err.find("\n\n")))),
                   "The pattern is a regular expression for one line, without look-around. Set literal to "
                   "search for plain text.");
  }
  overflowed_ = ran.truncated;
  return std::move(ran.out);
}

std::string_view Search::relative(std::string_view real) const {
  return real.substr(real == area_.real_path ? real.rfind('/') + 1 : area_.real_path.size() + 1);
}

bool Search::admits(std::string_view real) const {
  const std::string& top = area_.real_path;
  return real.starts_with(top) && (real.size() == top.size() || real[top.size()] == '/') &&
         (!selection_ || selection_->matches(relative(real))) &&
         std::ranges::none_of(hidden_, [&](const Glob& glob) { return glob.matches(real); });
}

std::string Search::shown(std::string_view real) const {
  return area_.path == "." ? std::string(relative(real))
                           : concat(area_.path, real.substr(area_.real_path.size()));
}

}  // namespace tenon::files
