#include "confined_run.hpp"

#include "common/bubblewrap.hpp"
#include "common/environment.hpp"
#include "common/landlock.hpp"

namespace tenon::scripts {
namespace {

constexpr std::chrono::seconds loading_limit{60};

using landlock::Sight;

/// A folder comes before what lies in it.
std::map<std::string, Sight> sights_of(const builds::Launch& launch, const ConfinedRun& run,
                                       const Instance& instance) {
  std::vector<std::string> shown{"/etc/ld.so.cache", "/etc/alternatives", "/etc/localtime", "/etc/passwd"};
  for (const auto folder : confinement::system_folders) {
    if (folder != "/etc") shown.emplace_back(folder);
  }
  shown.insert(shown.end(), launch.readable.begin(), launch.readable.end());
  std::map<std::string, Sight> sights;
  for (const std::string& path : shown) sights[path] = Sight::read;
  // A project may lie in a system folder, as in /usr/src/app, and so may Tenon's own folders.
  for (const auto& own : {instance.root(), instance.host_folder("settings"), instance.host_folder("state"),
                          instance.host_folder("cache"), instance.host_folder("data")}) {
    std::error_code absent;
    const std::string real = std::filesystem::canonical(own, absent);
    if (!absent && lies_in_any(real, shown)) sights.emplace(real, Sight::hidden);
  }
  sights[run.folder] = run.writes ? Sight::write : Sight::read;
  return sights;
}

/// `filter_file` becomes its descriptor 4, and `ruleset` 5.
Result<Finished> run_step(std::vector<std::string> words, const std::string& home,
                          std::string_view filter_file, const Descriptor& ruleset, const ConfinedRun& run,
                          Call& call) {
  const auto filter_path = call.instance().host_folder("prefix") / filter_file;
  const Descriptor filter(::open(filter_path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!filter) return fail(system_error("read", filter_path.native()));
  const Wakeup stop;
  const auto watch = call.on_cancel([&] { stop.raise(); });
  return run_process({.arguments = std::move(words),
                      .environment = {concat("PATH=", confinement::system_path), "HOME=" + home,
                                      "TMPDIR=" + home, "LANG=C.UTF-8"},
                      .descriptors = {-1, -1, -1, run.link, filter.get(), ruleset.get()},
                      .folder = ruleset ? home : ""},
                     {.timeout = loading_limit, .output_limit = 1 << 20, .cancel = &stop});
}

Result<Finished> run_under_bubblewrap(const std::string& bubblewrap, const builds::Launch& launch,
                                      const ConfinedRun& run, Call& call) {
  std::vector<std::string> words{bubblewrap};
  const auto add = [&](const std::vector<std::string>& more) {
    words.insert(words.end(), more.begin(), more.end());
  };
  add(confinement::isolation_options(false, 4));
  // A first process would not die of its own abort(). This thread waits, so it may be the one to follow.
  std::erase(words, "--as-pid-1");
  add({"--die-with-parent", "--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--size",
       concat(256 << 20), "--tmpfs", "/tmp"});
  const auto sights = sights_of(launch, run, call.instance());
  for (const auto& [path, sight] : sights) {
    if (sight == Sight::hidden) add({"--tmpfs", path});
    if (sight != Sight::hidden) add({sight == Sight::write ? "--bind" : "--ro-bind-try", path, path});
  }
  for (const auto& [path, sight] : sights) {
    if (sight == Sight::hidden) add({"--remount-ro", path});
  }
  add({"--remount-ro", "/", "--chdir", "/tmp", "--"});
  add(launch.command);
  return run_step(std::move(words), "/tmp", confinement::ungated_filter_file, {}, run, call);
}

Result<Finished> run_under_landlock(const builds::Launch& launch, const ConfinedRun& run, Call& call) {
  TENON_TRY(scratch, landlock::make_scratch(call.instance().host_folder("cache")));
  landlock::Sights sights;
  for (const auto& [path, sight] : sights_of(launch, run, call.instance())) sights.set(path, sight);
  // Node does not start if this is there and cannot be read.
  sights.set("/etc/ssl/openssl.cnf", landlock::Sight::read);
  sights.set(scratch, landlock::Sight::write);
  sights.set_devices();
  std::vector<std::string> words{call.instance().host_folder("prefix") / landlock::launcher_file, "ungated"};
  words.insert(words.end(), launch.command.begin(), launch.command.end());
  auto ran = sights.ruleset(false).and_then([&](const Descriptor& ruleset) {
    return run_step(std::move(words), scratch, landlock::ungated_filter_file, ruleset, run, call);
  });
  std::error_code ignored;
  std::filesystem::remove_all(scratch, ignored);
  return ran;
}

}  // namespace

Result<Finished> run_confined(const builds::Launch& launch, const ConfinedRun& run, Call& call) {
  const auto prefix = call.instance().host_folder("prefix");
  auto bubblewrap = confinement::find_bubblewrap(prefix, "", {});
  if (!bubblewrap)
    bubblewrap = confinement::find_bubblewrap(prefix, environment_variable("PATH"),
                                              {call.instance().root(), run.folder});
  if (!bubblewrap) {
    return fail(Code::unavailable, "a script is only built confined, and bubblewrap (bwrap) is not installed",
                std::string(confinement::install_advice));
  }
  const bool landlocked = landlock::is_strict_enough() && confinement::is_denied_namespaces(*bubblewrap);
  TENON_TRY(ran, landlocked ? run_under_landlock(launch, run, call)
                            : run_under_bubblewrap(*bubblewrap, launch, run, call));
  TENON_CHECK(call.proceed());
  if (ran.timed_out) {
    return fail(Code::timeout, concat("the script did not load within ", loading_limit.count(), " s"),
                "At its top level it should only declare. Do the work in a handler.");
  }
  if (ran.err.starts_with("bwrap: ")) {
    return fail(confinement::diagnose(trim(ran.err), prefix)
                    .value_or(Error{Code::unavailable, std::string(trim(ran.err)),
                                    "Check that the script can be run."}));
  }
  ran.err.insert(0, std::exchange(ran.out, {}));
  return std::move(ran);
}

}  // namespace tenon::scripts
