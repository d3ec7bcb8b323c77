#include "checking/chamber.hpp"

#include <cstring>
#include <map>

#include "building/source.hpp"
#include "building/step.hpp"
#include "common/bubblewrap.hpp"
#include "common/names.hpp"
#include "probe/notes.hpp"
#include "tenon/contracts/builds.hpp"

namespace tenon::authoring {
namespace {

constexpr std::string_view folder_inside = "/check/given/modules/subject";
/// The probe has nearer limits of its own. This one holds whatever the module does to those.
constexpr std::chrono::seconds run_limit{120};

void extend(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

std::vector<std::string> needed_names(const Json& manifest, const char* key) {
  std::vector<std::string> names;
  for (const Json& item : member(manifest, key)) {
    if (!item.is_string()) continue;
    names.emplace_back(trim(split(item.get_ref<const std::string&>(), '@').front()));
  }
  return names;
}

std::vector<std::string> base_mounts(const fs::path& prefix, const fs::path& scratch) {
  std::vector<std::string> mounts{"--proc", "/proc", "--dev", "/dev"};
  for (const char* path : confinement::kernel_controls) extend(mounts, {"--ro-bind-try", path, path});
  for (const std::string_view folder : confinement::system_folders)
    extend(mounts, {"--ro-bind-try", std::string(folder), std::string(folder)});
  // Only these parts, since the prefix may be the user's ~/.local.
  for (const char* part : {"bin/tenon", "lib/tenon", "libexec/tenon", "share/tenon"})
    extend(mounts, {"--ro-bind", prefix / part, concat("/check/tenon/", part)});
  extend(mounts, {"--ro-bind", scratch, "/check/given"});
  for (const char* folder : {"/tmp", "/dev/shm", "/check/home", "/check/project"})
    extend(mounts, {"--size", concat(256 << 20), "--tmpfs", folder});
  return mounts;
}

}  // namespace

Result<Chamber> Chamber::prepare(Call& call, const fs::path& folder, const Json& manifest,
                                 std::string_view settings) {
  const auto bubblewrap = confinement::find_bubblewrap(
      call.instance().host_folder("prefix"), environment_variable("PATH"), {call.instance().root(), folder});
  if (!bubblewrap) {
    return fail(Code::unavailable,
                "a module is only checked confined, and bubblewrap (bwrap) is not installed",
                std::string(confinement::install_advice));
  }
  const std::string temporary = environment_variable("TMPDIR");
  TENON_TRY(scratch, TemporaryFolder::make_in(temporary.starts_with('/') ? temporary : "/tmp"));
  const fs::path given = scratch.path();
  // The settings may hold keys.
  if (::chmod(given.c_str(), 0700) != 0) return fail(system_error("protect", given.native()));
  TENON_TRY(files, files_below(folder));
  for (const auto& file : files)
    TENON_CHECK(copy_by_rename(folder / file, given / "modules" / subject / file));
  TENON_CHECK(replace_file(given / "settings.json", settings, {.durable = false}));

  Chamber chamber(call, folder, std::move(scratch));
  chamber.bubblewrap_ = *bubblewrap;
  chamber.mounts_ = base_mounts(call.instance().host_folder("prefix"), given);
  chamber.bind_requirements(manifest);
  chamber.environment_ = {concat("PATH=", confinement::system_path), "HOME=/check/home", "LANG=C.UTF-8",
                          "TENON_MODULE_PATH=/check/given/modules:/check/required"};
  return chamber;
}

void Chamber::bind_requirements(const Json& manifest) {
  struct Found {
    fs::path folder;
    Json manifest;
  };
  std::map<std::string, Found, std::less<>> installed;
  const fs::path shipped = call_->instance().host_folder("prefix") / "lib/tenon/modules";
  // Its neighbours come last, for modules that are built side by side.
  auto parents = call_->instance().module_folders();
  parents.push_back(folder_.parent_path());
  for (const fs::path parent : parents) {
    std::error_code fault;
    for (fs::directory_iterator it(parent, fault), end; !fault && it != end; it.increment(fault)) {
      if (auto other = read_manifest(it->path()); other && is_plain_name(text_of(*other, "name")))
        installed.emplace(text_of(*other, "name"), Found{it->path(), *other});
    }
  }
  installed.erase(std::string(text_of(manifest, "name")));
  for (std::vector<Json> pending{manifest}; !pending.empty();) {
    auto names = needed_names(pending.back(), "requires");
    extend(names, needed_names(pending.back(), "optional"));
    pending.pop_back();
    for (const auto& name : names) {
      const auto found = installed.extract(name);
      if (!found) continue;
      pending.push_back(found.mapped().manifest);
      if (found.mapped().folder.parent_path() != shipped)
        extend(mounts_, {"--ro-bind", found.mapped().folder, "/check/required/" + name});
    }
  }
}

Result<> Chamber::show_programs(const Json& manifest) {
  TENON_TRY(launch, call_->use(builds::prepare, {folder_, manifest}));
  const fs::path cache = fs::weakly_canonical(call_->instance().host_folder("cache"));
  for (const fs::path path : launch.readable) {
    const bool is_cached = lies_in(path.native(), cache.native());
    extend(mounts_, {"--ro-bind", path,
                     is_cached ? "/check/home/.cache/tenon" / path.lexically_relative(cache) : path});
    if (fs::is_regular_file(path))
      environment_.front().insert(std::strlen("PATH="), path.parent_path().native() + ':');
  }
  return {};
}

Result<> Chamber::add_probe(const Json& manifest, const std::vector<std::string>& kinds) {
  const fs::path probe = call_->instance().folder() / "probe";
  const fs::path modules = scratch_.path() / "modules";
  // Not replace_file(), which would write through a link that came with the module.
  const auto write = [&](const fs::path& folder, const char* name, const Json& value) {
    const Descriptor opened(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    return replace_file_at(opened.get(), name, dump(value), name, {.durable = false});
  };
  TENON_TRY(driver, read_manifest(probe));
  driver["requires"] = Json::array({manifest["name"]});
  driver["consumes"] = kinds;
  const std::string driver_library(text_of(driver, "library"));
  TENON_CHECK(copy_by_rename(probe / driver_library, modules / "driver" / driver_library));
  TENON_CHECK(write(modules / "driver", "module.json", driver));

  if (Json watched = manifest; manifest.contains("library")) {
    watched["library"] = "libcheck_witness.so";
    TENON_CHECK(copy_by_rename(probe / "libcheck_witness.so", modules / subject / "libcheck_witness.so"));
    TENON_CHECK(write(modules / subject, "module.json", watched));
  }

  auto enabled = needed_names(manifest, "optional");
  extend(enabled, {std::string(text_of(manifest, "name")), std::string(text_of(driver, "name"))});
  TENON_CHECK(write(scratch_.path(), "profile.json", {{"modules", enabled}}));
  // The host's own share, and the stacks of threads, come on top of what the module may use.
  const auto memory =
      decode<std::uint32_t>(member(member(manifest, "limits"), "memoryMiB")).value_or(1024) + 512;
  extend(environment_,
         {"TENON_PROFILE=/check/given/profile.json", concat(probe::memory_variable, '=', memory),
          concat(probe::library_variable, '=', folder_inside, '/', text_of(manifest, "library"))});
  return {};
}

Result<Chamber::Outcome> Chamber::run(const Run& run) const {
  const fs::path filter_path = call_->instance().host_folder("prefix") / confinement::filter_file;
  const Descriptor filter(::open(filter_path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!filter) return fail(system_error("read", filter_path.native()));
  TENON_TRY(notes, memory_file(""));
  TENON_TRY(sample, memory_file("A file to try things on.\n"));
  static_assert(probe::notes_descriptor == 3);
  Launch launch{.arguments = {bubblewrap_},
                .environment = environment_,
                .descriptors = {-1, -1, -1, notes.get(), filter.get(), sample.get()}};
  extend(launch.environment, run.environment);
  extend(launch.arguments, confinement::isolation_options(false, 4));
  // A first process would not die of its own abort() or alarm. This thread waits, so it may be the one to
  // follow.
  std::erase(launch.arguments, "--as-pid-1");
  extend(launch.arguments, mounts_);
  extend(launch.arguments, {"--file", "5", std::string(sample_file), "--remount-ro", "/dev", "--remount-ro",
                            "/", "--chdir", "/check/project", "--die-with-parent", "/check/tenon/bin/tenon",
                            "--json", "--yes", "--config", "/check/given/settings.json"});
  extend(launch.arguments, run.words);

  const Wakeup stop;
  const auto watch = call_->on_cancel([&] { stop.raise(); });
  TENON_TRY(finished, run_process(std::move(launch), {.input = run.input,
                                                      .timeout = run_limit,
                                                      .output_limit = std::size_t{16} << 20,
                                                      .cancel = &stop}));
  TENON_CHECK(call_->proceed());
  ::lseek(notes.get(), 0, SEEK_SET);
  Outcome outcome{std::move(finished), read_all(notes.get(), "the probe's notes").value_or("")};
  if (const auto said = trim(outcome.finished.err); outcome.notes.empty() && said.starts_with("bwrap:")) {
    const Error cause = confinement::diagnose(said, call_->instance().host_folder("prefix"))
                            .value_or(Error{Code::unavailable, std::string(said), "Run `tenon doctor`."});
    return fail(Code::unavailable,
                concat("a module is only checked confined, and that failed: ", cause.message), cause.hint);
  }
  return outcome;
}

std::string Chamber::outside_view(std::string_view text) const {
  return replace_all(text, folder_inside, folder_.native());
}

}  // namespace tenon::authoring
