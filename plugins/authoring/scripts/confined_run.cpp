#include "confined_run.hpp"

#include "common/confinement.hpp"
#include "common/environment.hpp"

namespace tenon::scripts {

Result<Finished> run_confined(const builds::Launch& launch, const ConfinedRun& run, Call& call) {
  constexpr std::chrono::seconds time_limit{60};
  auto bubblewrap = confinement::find_trusted("bwrap", "", {});
  if (!bubblewrap)
    bubblewrap = confinement::find_trusted("bwrap", environment_variable("PATH"),
                                           {call.instance().root(), run.folder});
  if (!bubblewrap) {
    return fail(Code::unavailable, "a script is only built confined, and bubblewrap (bwrap) is not installed",
                std::string(confinement::install_advice));
  }
  const auto filter_path = call.instance().host_folder("prefix") / confinement::ungated_filter_file;
  const Descriptor filter(::open(filter_path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!filter) return fail(system_error("read", filter_path.native()));

  std::vector<std::string> words{*bubblewrap};
  const auto add = [&](const std::vector<std::string>& more) {
    words.insert(words.end(), more.begin(), more.end());
  };
  add(confinement::isolation_options(false, 4));
  // A first process would not die of its own abort(). This thread waits, so it may be the one to follow.
  std::erase(words, "--as-pid-1");
  add({"--die-with-parent", "--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--size",
       concat(256 << 20), "--tmpfs", "/tmp"});
  std::vector<std::string> shown{"/etc/ld.so.cache", "/etc/alternatives", "/etc/localtime", "/etc/passwd"};
  for (const auto folder : confinement::system_folders) {
    if (folder != "/etc") shown.emplace_back(folder);
  }
  shown.insert(shown.end(), launch.readable.begin(), launch.readable.end());
  for (const std::string& path : shown) add({"--ro-bind-try", path, path});
  add({run.writes ? "--bind" : "--ro-bind", run.folder, run.folder, "--remount-ro", "/", "--chdir", "/tmp",
       "--"});
  add(launch.command);

  const Wakeup stop;
  const auto watch = call.on_cancel([&] { stop.raise(); });
  TENON_TRY(ran, run_process(
                     {.arguments = std::move(words),
                      .environment = {concat("PATH=", confinement::system_path), "HOME=/tmp", "LANG=C.UTF-8"},
                      .descriptors = {-1, -1, -1, run.link, filter.get()}},
                     {.timeout = time_limit, .output_limit = 1 << 20, .cancel = &stop}));
  TENON_CHECK(call.proceed());
  if (ran.timed_out) {
    return fail(Code::timeout, concat("the script did not load within ", time_limit.count(), " s"),
                "At its top level it should only declare. Do the work in a handler.");
  }
  if (ran.err.starts_with("bwrap: ")) {
    return fail(confinement::diagnose(trim(ran.err))
                    .value_or(Error{Code::unavailable, std::string(trim(ran.err)),
                                    "Check that the script can be run."}));
  }
  ran.err.insert(0, std::exchange(ran.out, {}));
  return std::move(ran);
}

}  // namespace tenon::scripts
