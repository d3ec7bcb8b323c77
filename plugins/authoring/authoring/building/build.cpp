#include "building/build.hpp"

#include <sys/file.h>

#include <thread>

#include "building/step.hpp"

namespace tenon::authoring {
namespace {

/// So that `module dev` and a build by hand take turns.
Result<Descriptor> lock_source(Call& call, const Source& source) {
  Descriptor folder(::open(source.path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!folder) return fail(system_error("open", source.path.native()));
  for (bool told = false; ::flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       told = true) {
    if (!told) call.emit({{"type", "progress"}, {"message", "Waiting for another build of this folder"}});
    TENON_CHECK(call.proceed());
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return folder;
}

fs::path sources_record(const Source& source) {
  return source.work() / "sources.json";
}

std::string sources_now(const Source& source) {
  return dump(encode(change_times(source.path)));
}

/// A host reloads when module.json is replaced, so that comes last.
Result<> publish(const Source& source, const fs::path& finished) {
  std::map<fs::path, fs::path> origins;
  const auto add = [&](const fs::path& from, const fs::path& below) -> Result<> {
    TENON_TRY(files, files_below(from));
    for (const auto& file : files) origins[below / file] = from / file;
    return {};
  };
  if (source.system != BuildSystem::script && is_present(source.path / "assets"))
    TENON_CHECK(add(source.path / "assets", "assets"));
  TENON_CHECK(add(finished, ""));

  // All is copied before anything is replaced, so that a full disk leaves the old module whole.
  const fs::path dist = source.dist;
  TENON_TRY(staged, TemporaryFolder::make_in(dist.parent_path()));
  const fs::path whole = staged.path() / "module";
  for (const auto& [file, origin] : origins) TENON_CHECK(copy_by_rename(origin, whole / file));
  if (::rename(whole.c_str(), dist.c_str()) == 0) return {};

  std::error_code fault;
  TENON_TRY(old_files, files_below(dist));
  for (const auto& file : old_files) {
    if (origins.contains(file)) continue;
    for (fs::path stale = file; !stale.empty() && fs::remove(dist / stale, fault);)
      stale = stale.parent_path();
  }
  const auto move_in = [&](const fs::path& file) -> Result<> {
    fs::create_directories((dist / file).parent_path(), fault);
    if (!fault) fs::rename(whole / file, dist / file, fault);
    if (fault) return fail(system_error("replace", (dist / file).native(), fault.value()));
    return {};
  };
  for (const auto& [file, origin] : origins) {
    if (file != "module.json") TENON_CHECK(move_in(file));
  }
  return move_in("module.json");
}

}  // namespace

Result<fs::path> assemble(Call& call, const Source& source, const std::optional<fs::path>& library) {
  fs::path folder = source.work() / "assembled" / source.name;
  std::error_code ignored;
  fs::remove_all(folder.parent_path(), ignored);
  Step step{"describing the module",
            {call.instance().host_folder("prefix") / "libexec/tenon/tenon-describe",
             source.path / "module.json", folder / "module.json"},
            source.path};
  if (library)
    TENON_CHECK(
        copy_by_rename(*library, step.arguments.emplace_back(folder / concat("lib", source.name, ".so"))));
  TENON_CHECK(run_step(call, step));
  return folder;
}

Step test_step(const Call& call, const Source& source, const fs::path& built) {
  Step step{.what = "the tests", .folder = source.folder()};
  step.environment = {
      concat("TENON_TEST_PROGRAM=", (call.instance().host_folder("prefix") / "bin/tenon").native()),
      concat("TENON_TEST_MODULE=", built.native()),
      concat("TENON_TEST_CACHE=", call.instance().host_folder("cache").native())};
  return step;
}

Result<> build(Call& call, const Source& source, BuildOptions options) {
  const auto lock = lock_source(call, source);
  TENON_CHECK(lock);
  if (source.system == BuildSystem::script) {
    TENON_TRY(scratch, TemporaryFolder::make_in(source.dist.parent_path()));
    TENON_TRY(finished, build_script(call, source, scratch.path()));
    if (options.test) link_sdk(call.instance(), source.folder());
    if (options.test) TENON_CHECK(test_script(call, source, finished));
    return publish(source, finished);
  }
  if (source.system == BuildSystem::cargo) link_sdk(call.instance(), source.path);
  const std::string sources = sources_now(source);
  TENON_TRY(finished, source.system == BuildSystem::cmake   ? build_with_cmake(call, source, options)
                      : source.system == BuildSystem::cargo ? build_with_cargo(call, source, options)
                                                            : assemble(call, source, std::nullopt));
  TENON_CHECK(publish(source, finished));
  std::ignore = replace_file(sources_record(source), sources, {.durable = false});
  return {};
}

bool is_up_to_date(const Source& source) {
  return is_present(source.dist / "module.json") && read_file(sources_record(source)) == sources_now(source);
}

}  // namespace tenon::authoring
