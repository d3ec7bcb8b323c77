#include "environments.hpp"

#include <sys/file.h>

#include "common/digest.hpp"
#include "common/package_runs.hpp"

namespace tenon::scripts {
namespace {

namespace fs = std::filesystem;

fs::path environments_folder(const Instance& instance) {
  std::error_code absent;
  return fs::weakly_canonical(instance.cache_folder() / "environments", absent);
}

/// It can be installed again from its lock.
void remove_unused(const fs::path& all) {
  constexpr auto kept_for = std::chrono::days(30);
  std::error_code fault;
  for (fs::directory_iterator it(all, fault), end; !fault && it != end; it.increment(fault)) {
    std::error_code ignored;
    const Descriptor folder(::open(it->path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (fs::file_time_type::clock::now() - it->last_write_time(ignored) < kept_for ||
        ::flock(folder.get(), LOCK_EX | LOCK_NB) != 0)
      continue;
    // A kill must not leave half of it under its name.
    const fs::path aside = all / concat('.', random_token());
    fs::rename(it->path(), aside, ignored);
    fs::remove_all(aside, ignored);
  }
}

}  // namespace

Result<std::unique_ptr<Workshop>> Workshop::open(const Interpreter& interpreter, Call& call) {
  const fs::path path = environments_folder(call.instance()) / concat('.', random_token());
  std::error_code fault;
  fs::create_directories(path / "scratch", fault);
  if (fault) return fail(system_error("create", path.native(), fault.value()));
  return std::unique_ptr<Workshop>(new Workshop(interpreter, call, path));
}

Workshop::~Workshop() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Result<> Workshop::run(std::string_view what, std::vector<std::string> arguments,
                       std::vector<std::string> readable) const {
  std::ranges::move(interpreter_.files(), std::back_inserter(readable));
  arguments.insert(arguments.begin(), interpreter_.program);
  auto ran = call_.use(package_run, {std::move(arguments), path_, std::move(readable)});
  if (!ran) ran.error().message = concat("cannot ", what, ": ", ran.error().message);
  return ran;
}

Result<std::string> Environments::get(const Interpreter& interpreter, std::string_view lock, Call& call,
                                      const std::function<Result<>(const Workshop&)>& install) {
  const fs::path all = environments_folder(call.instance());
  fs::path place = all / sha256_hex(concat(interpreter.binary_form, '\n', lock)).substr(0, 32);
  if (::access(place.c_str(), F_OK) != 0) {
    call.emit({{"type", "progress"}, {"message", "Installing the module's dependencies"}});
    TENON_TRY(workshop, Workshop::open(interpreter, call));
    TENON_CHECK(install(*workshop));
    // Its name says that it is whole, also after a power cut. Another process may have been quicker.
    const fs::path made = workshop->path() / "packages";
    ::syncfs(Descriptor(::open(made.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
    if (::rename(made.c_str(), place.c_str()) != 0 && errno != ENOTEMPTY)
      return fail(system_error("create", place.native()));
    ::utimensat(AT_FDCWD, place.c_str(), nullptr, 0);
    remove_unused(all);
  }
  Descriptor folder(::open(place.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  ::flock(folder.get(), LOCK_SH | LOCK_NB);
  ::futimens(folder.get(), nullptr);
  const std::scoped_lock own(mutex_);
  in_use_[place] = std::move(folder);
  return place;
}

}  // namespace tenon::scripts
