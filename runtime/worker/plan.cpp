#include "worker/plan.hpp"

#include <sys/file.h>

#include <map>

#include "common/broker_link.hpp"
#include "common/bubblewrap.hpp"
#include "kernel/boot/permissions.hpp"
#include "tenon/contracts/secrets.hpp"
#include "worker/peer.hpp"

namespace tenon::runtime {
namespace {

constexpr std::uint32_t default_memory_mebibytes = 1024;
constexpr std::uint32_t default_busy_seconds = 120;
constexpr std::uint32_t default_silence_seconds = 30;

/// What is `gated` is mounted read-only, and changed by the gate.
enum class Sight : std::uint8_t { read, write, gated, hidden };

/// What a worker sees of the files. In the order of their paths, a folder comes before all below it.
class WorkerView {
 public:
  void show(const std::string& path, Sight sight) {
    if (::access(path.c_str(), F_OK) == 0 && sight_of(path) != sight) mounts_[path] = sight;
  }
  /// Only adds.
  void reveal(const std::string& path) {
    if (!sight_of(path)) show(path, Sight::read);
  }
  /// Lets a permitted path that is itself a link be used as it is written.
  void keep_link(const std::filesystem::path& written) {
    const std::string path = (written / "").lexically_normal().parent_path();
    const std::string link = std::filesystem::path(without_links(std::filesystem::path(path).parent_path())) /
                             std::filesystem::path(path).filename();
    if (const std::string target = without_links(path); link != target) links_[link] = target;
  }
  /// Only takes away.
  void limit(const std::filesystem::path& named, Sight most) {
    const std::string path = without_links(named);
    if (const auto now = sight_of(path); now && now != Sight::hidden) show(path, most);
  }
  void list_mounts(host::GatedWorker& worker) const {
    for (const auto& [path, sight] : mounts_)
      (sight == Sight::gated ? worker.writable : worker.other_mounts).push_back(path);
  }

  landlock::Sights for_landlock() const {
    landlock::Sights sights;
    for (const auto& [path, sight] : mounts_) {
      sights.set(path, sight == Sight::hidden  ? landlock::Sight::hidden
                       : sight == Sight::write ? landlock::Sight::write
                                               : landlock::Sight::read);
    }
    sights.set_devices();
    return sights;
  }

  /// `start` is made to exist, so that relative paths mean what they do in the host.
  void add_options(std::vector<std::string>& words, const std::string& start) const {
    for (const auto& [path, sight] : mounts_) {
      if (sight == Sight::hidden) words.insert(words.end(), {"--tmpfs", path});
      if (sight != Sight::hidden)
        words.insert(words.end(), {sight == Sight::write ? "--bind" : "--ro-bind", path, path});
    }
    for (const auto& [path, target] : links_) {
      if (sight_of(path).value_or(Sight::hidden) == Sight::hidden)
        words.insert(words.end(), {"--symlink", target, path});
    }
    if (sight_of(start).value_or(Sight::hidden) == Sight::hidden) words.insert(words.end(), {"--dir", start});
    for (const auto& [path, sight] : mounts_) {
      if (sight == Sight::hidden) words.insert(words.end(), {"--remount-ro", path});
    }
  }

  std::optional<Sight> sight_of(std::string_view path) const {
    std::optional<Sight> nearest_above;
    for (const auto& [folder, sight] : mounts_) {
      if (lies_in(path, folder)) nearest_above = sight;
    }
    return nearest_above;
  }

 private:
  std::map<std::string, Sight> mounts_;
  std::map<std::string, std::string> links_;
};

/// Of /etc only what programs need: under root, the rest could hold secrets.
void show_system(WorkerView& view, std::vector<std::string>& words, bool network) {
  for (const std::string_view name : confinement::system_folders) {
    const std::string folder(name);
    std::error_code not_a_link;
    const std::string target = std::filesystem::read_symlink(folder, not_a_link);
    if (!not_a_link) words.insert(words.end(), {"--symlink", target, folder});
    if (not_a_link && folder != "/etc") view.reveal(folder);
  }
  std::vector<const char*> settings{"ld.so.cache", "alternatives", "localtime", "passwd"};
  if (network) {
    settings.insert(settings.end(), {"resolv.conf", "hosts", "nsswitch.conf", "ssl/certs", "ssl/openssl.cnf",
                                     "pki/tls/certs", "pki/ca-trust", "ca-certificates"});
  }
  for (const char* name : settings) view.reveal(concat("/etc/", name));
}

/// Fewer than bubblewrap's own /dev has, since each mount adds to a worker's start.
void add_devices(std::vector<std::string>& words) {
  for (const char* device : {"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"})
    words.insert(words.end(), {"--dev-bind", device, device});
  words.insert(words.end(), {"--symlink", "/proc/self/fd", "/dev/fd"});
  int number = 0;
  for (const char* stream : {"/dev/stdin", "/dev/stdout", "/dev/stderr"})
    words.insert(words.end(), {"--symlink", concat("fd/", number++), stream});
}

/// Whatever the manifest says, a module changes nothing that Tenon or git would then run or obey.
void protect_host(WorkerView& view, const WorkerNeeds& needs, const Places& places) {
  for (const auto& folder : places.own_folders()) view.limit(folder, Sight::hidden);
  for (const char* name : guarded_names) view.limit(places.root / name, Sight::read);
  for (const auto& file : needs.settings_files) view.limit(file, Sight::read);
  for (const auto& folder : places.module_folders) view.limit(folder.path, Sight::read);
  for (const char* part : {"bin/tenon", "lib/tenon", "libexec/tenon", "share/tenon"})
    view.limit(places.prefix / part, Sight::read);
}

/// A path that leads through a link in the project names nothing: whoever made the link chose its target.
void list_named_paths(host::GatedWorker& worker, const WorkerNeeds& needs, const Places& places) {
  for (const bool write : {false, true}) {
    for (const Json& written : member(member(needs.manifest, "permissions"), write ? "write" : "read")) {
      const std::string spelled = (place_of(written, places) / "").lexically_normal().parent_path();
      const std::string real = without_links(spelled);
      const bool in_project = lies_in(spelled, places.root.native()) || lies_in(real, places.root.native());
      if (real != spelled && in_project) continue;
      worker.named_to_read.push_back(real);
      if (write) worker.named_to_write.push_back(real);
    }
  }
}

Result<> confine_worker(WorkerPlan& plan, const WorkerNeeds& needs, const Places& places,
                        const Environment& environment) {
  const Permissions& granted = needs.permissions;
  auto replaceable = granted.write;
  replaceable.push_back(places.root);
  auto found = confinement::find_bubblewrap(places.prefix, environment("PATH"), replaceable);
  if (!found && lies_in("/usr", places.root.native()))
    found = confinement::find_bubblewrap(places.prefix, "", {});
  if (!found) return fail(cannot_confine("bubblewrap (bwrap) is not installed", confinement::install_advice));
  const bool landlocked = landlock::is_strict_enough() && confinement::is_denied_namespaces(*found);
  if (!granted.read.empty() || landlocked)
    plan.gated = {.module = plan.name, .process = ::getpid(), .own = {plan.folder, plan.program}};

  WorkerView view;
  std::vector<std::string> links;
  for (const auto& path : granted.write) view.show(path, plan.gated ? Sight::gated : Sight::write);
  for (const auto& path : granted.read) view.reveal(path);
  const bool sees_all = view.sight_of("/").has_value();
  if (!sees_all) show_system(view, links, granted.network || !granted.hosts.empty());
  // A project may lie in a system folder, as in /usr/src/app.
  if (!lies_in_any(places.root.native(), granted.read) && places.root.parent_path().has_relative_path())
    view.limit(places.root, Sight::hidden);
  protect_host(view, needs, places);
  for (const char* access : {"read", "write"}) {
    for (const Json& written : member(member(needs.manifest, "permissions"), access))
      view.keep_link(place_of(written, places));
  }
  for (const auto& path : {plan.folder, plan.program}) view.show(path, Sight::read);
  // A package's shipped modules find their libraries there.
  if (const std::string own = without_links(places.prefix / "lib/tenon"); lies_in(plan.folder, own))
    view.show(own + "/libraries", Sight::read);
  for (const auto& path : needs.launch ? needs.launch->readable : std::vector<std::string>()) {
    if (view.sight_of(path) == Sight::read) continue;
    view.show(path, Sight::read);
    if (plan.gated) plan.gated->own.push_back(path);
  }
  for (const auto& own : {places.state, places.cache}) {
    const auto folder = own / "modules" / plan.name;
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    view.show(view.sight_of(without_links(folder)) ? without_links(folder) : folder.native(), Sight::write);
    if (plan.gated) plan.gated->own.push_back(without_links(folder));
  }
  if (plan.gated) {
    view.list_mounts(*plan.gated);
    plan.gated->named_to_read = plan.gated->own;
    list_named_paths(*plan.gated, needs, places);
  }
  if (landlocked) {
    plan.landlock = {view.for_landlock(), granted.network, places.cache};
    plan.filter =
        places.prefix / (granted.network ? landlock::network_filter_file : landlock::brokered_filter_file);
    return {};
  }

  plan.bubblewrap = *found;
  plan.filter = places.prefix / (plan.gated ? confinement::filter_file : confinement::ungated_filter_file);
  auto& words = plan.bubblewrap_options = confinement::isolation_options(granted.network, slot::filter);
  words.insert(words.end(), links.begin(), links.end());
  const auto scratch_bytes = concat(std::uint64_t{plan.memory_mebibytes} << 20);
  if (sees_all) view.add_options(words, plan.start_folder);
  words.insert(words.end(), {"--proc", "/proc"});
  // Root needs no capability to change the kernel's settings there.
  if (::geteuid() == 0) words.insert(words.end(), {"--remount-ro", "/proc"});
  if (sees_all) {
    words.insert(words.end(), {"--dev", "/dev", "--remount-ro", "/dev"});
  } else {
    add_devices(words);
    words.insert(words.end(), {"--size", scratch_bytes, "--tmpfs", "/tmp"});
    view.add_options(words, plan.start_folder);
    if (plan.gated && !view.sight_of(host::worker_empty_folder))
      words.insert(words.end(), {"--dir", std::string(host::worker_empty_folder)});
    words.insert(words.end(), {"--remount-ro", "/"});
  }
  words.insert(words.end(), {"--chdir", plan.start_folder});
  return {};
}

Result<> find_code(WorkerPlan& plan, const WorkerNeeds& needs) {
  plan.kept_library = std::make_shared<Descriptor>();
  if (needs.launch) {
    Json programs = encode(*needs.launch);
    if (needs.manifest.contains("commands")) programs["commands"] = needs.manifest["commands"];
    plan.programs = dump(programs);
    return {};
  }
  plan.library = (std::filesystem::path(plan.folder) / text_of(needs.manifest, "library")).lexically_normal();
  if (!lies_in(without_links(plan.library), plan.folder)) {
    return fail(Code::forbidden, concat("its library ", plan.library, " is outside its folder"),
                "A worker sees only its own folder. Put the library beside module.json.");
  }
  *plan.kept_library = Descriptor(::open(plan.library.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return {};
}

}  // namespace

Error cannot_confine(std::string_view cause, std::string_view fix) {
  return {Code::unavailable, concat("cannot confine its worker: ", cause),
          concat(fix,
                 " To run workers with no protection at all, set modules.unconfinedWorkers to true in "
                 "your own settings.")};
}

Result<WorkerPlan> plan_worker(const WorkerNeeds& needs, const Places& places,
                               const Environment& environment) {
  const auto limit = [&](const char* key, std::uint32_t usual) {
    const Json& chosen = member(member(member(needs.settings, "limits"), needs.name), key);
    return decode<std::uint32_t>(chosen.is_null() ? member(member(needs.manifest, "limits"), key) : chosen)
        .value_or(usual);
  };
  WorkerPlan plan{.name = std::string(needs.name),
                  .folder = without_links(needs.folder),
                  .program = without_links(places.prefix / TENON_LIBEXEC_FOLDER / "tenon-worker"),
                  .start_folder = places.start,
                  .prefix = places.prefix,
                  .memory_mebibytes = limit("memoryMiB", default_memory_mebibytes),
                  .busy_seconds = limit("busySeconds", default_busy_seconds),
                  .silence = std::chrono::seconds(limit("silenceSeconds", default_silence_seconds))};
  const Json& margin = member(member(member(needs.settings, "limits"), needs.name), "minFreeDiskMiB");
  if (const auto chosen = decode<std::uint32_t>(margin)) plan.free_disk_mebibytes = *chosen;
  plan.written = needs.permissions.write;
  for (const auto& own : {places.state, places.cache}) plan.written.push_back(own / "modules" / plan.name);
  plan.in_use = std::make_shared<Descriptor>(
      ::open(needs.folder.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  ::flock(plan.in_use->get(), LOCK_SH | LOCK_NB);
  TENON_CHECK(find_code(plan, needs));
  // It holds compiled code, so what a confined module of this name has written there must not run unconfined.
  const std::string script_cache = needs.confined ? places.cache / "modules" / plan.name / ".script"
                                                  : places.cache / "scripts" / plan.name;
  if (!needs.confined) {
    plan.environment = current_environment();
    plan.environment.insert(plan.environment.begin(), concat("TENON_SCRIPT_CACHE=", script_cache));
    for (const auto& [name, hosts] : needs.permissions.secrets)
      plan.environment.insert(plan.environment.begin(), concat(name, '=', secrets::stand_in(name)));
    return plan;
  }

  std::map<std::string, std::string> variables{{"PATH", std::string(confinement::system_path)}};
  if (needs.manifest.contains("script")) variables["TENON_SCRIPT_CACHE"] = script_cache;
  auto passed = needs.permissions.environment;
  passed.insert(passed.end(), {"HOME", "LANG", "LC_ALL", "TZ"});
  for (const auto& name : passed) {
    if (auto value = environment(name.c_str()); !value.empty()) variables[name] = std::move(value);
  }
  for (const auto& [name, hosts] : needs.permissions.secrets) variables[name] = secrets::stand_in(name);
  for (const auto& [name, value] : variables) plan.environment.push_back(concat(name, '=', value));

  for (const Json& written : member(member(needs.manifest, "permissions"), "write")) {
    const std::filesystem::path path = place_of(written, places);
    std::error_code ignored;
    std::filesystem::create_directories(path.has_extension() ? path.parent_path() : path, ignored);
    if (path.has_extension()) ::mknod(path.c_str(), S_IFREG | 0666, 0);
  }
  if (is_true(needs.settings, "unconfinedWorkers")) return plan;
  TENON_CHECK(confine_worker(plan, needs, places, environment));
  if (const Permissions& granted = needs.permissions; !granted.network && !granted.hosts.empty()) {
    plan.brokered = {
        .name = plan.name, .process = ::getpid(), .hosts = granted.hosts, .secrets = granted.secrets};
    variables.merge(network::proxy_environment());
  }
  if (plan.landlock) {
    // They reach its supervisor too, which is not confined.
    std::erase_if(variables, [](const auto& variable) { return variable.first.starts_with("LD_"); });
    plan.environment.clear();
    for (const auto& [name, value] : variables) plan.environment.push_back(concat(name, '=', value));
    return plan;
  }
  // bubblewrap itself gets no environment that could steer it.
  for (const auto& [name, value] : variables)
    plan.bubblewrap_options.insert(plan.bubblewrap_options.end(), {"--setenv", name, value});
  return plan;
}

}  // namespace tenon::runtime
