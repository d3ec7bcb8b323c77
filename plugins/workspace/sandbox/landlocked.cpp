#include "landlocked.hpp"

#include "common/broker_link.hpp"
#include "frames.hpp"

namespace tenon::sandbox {
namespace {

landlock::Sights sights_in(const Mounts& mounts) {
  using workspace::MountKind;
  landlock::Sights sights;
  // What a sandbox would cover with a folder of its own, then what it would show, and then what it would
  // hide.
  for (const auto& mount : mounts) {
    if (mount.kind == MountKind::scratch) sights.set(mount.path, landlock::Sight::hidden);
  }
  for (const auto& mount : mounts) {
    if (mount.kind != MountKind::read_only && mount.kind != MountKind::writable) continue;
    const bool writable = mount.kind == MountKind::writable && !mount.gated;
    sights.set(mount.source, writable ? landlock::Sight::write : landlock::Sight::read);
  }
  sights.set(home_folder(), landlock::Sight::hidden);
  for (const auto& mount : mounts) {
    if (mount.kind == MountKind::hidden_file || mount.kind == MountKind::hidden_folder)
      sights.set(mount.path, landlock::Sight::hidden);
  }
  sights.set_devices();
  return sights;
}

}  // namespace

Result<Landlocked> Landlocked::make(const Instance& instance, const View& view, const Mounts& granted,
                                    const Mounts& own, const std::string& kept_home) {
  Landlocked made;
  const std::string filter_path = instance.host_folder("prefix") / landlock::brokered_filter_file;
  made.filter_ = Descriptor(::open(filter_path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!made.filter_)
    return fail(Code::unavailable, system_error("read", filter_path).message, "Install Tenon again.");
  TENON_TRY(scratch, landlock::make_scratch(instance.host_folder("cache")));
  for (const char* name : {"/home", "/run", "/tmp"}) ::mkdir((scratch + name).c_str(), 0700);
  made.scratch_ = scratch;
  made.home_ = kept_home.empty() ? scratch + "/home" : kept_home;

  landlock::Sights sights = sights_in(view.mounts());
  sights.set(scratch, landlock::Sight::write);
  TENON_TRY(ruleset, sights.ruleset(false));
  made.ruleset_ = std::move(ruleset);
  made.confined_.view = sights.view();

  host::GatedWorker& gated = made.confined_.process;
  gated.process = ::getpid();
  gated.own = {scratch, made.home_};
  for (const auto& mount : own) {
    if (!lies_in(mount.path, instance.root().native())) gated.own.push_back(mount.path);
  }
  gated.named_to_read = gated.own;
  // The path rules hold in what is listed here.
  for (const auto& mount : granted) {
    if (mount.kind != workspace::MountKind::read_only || mount.source != mount.path) continue;
    (mount.gated ? gated.writable : gated.other_mounts).push_back(mount.path);
    if (!lies_in(mount.path, instance.root().native())) gated.named_to_read.push_back(mount.path);
  }
  for (const auto& mount : view.mounts()) {
    if (!mount.gated && lies_in_any(mount.path, gated.writable)) gated.other_mounts.push_back(mount.path);
  }
  return made;
}

std::string Landlocked::place_of(const std::string& path) const {
  if (path == "/tmp") return scratch_ + path;
  if (path == home_folder()) return home_;
  return lies_in(path, runtime_folder) ? concat(scratch_, "/run", path.substr(runtime_folder.size())) : path;
}

void Landlocked::move(Variables& environment, Variables& files) const {
  for (const char* name : {"HOME", "TMPDIR"}) environment[name] = place_of(environment[name]);
  for (const char* name : network::authority_variables) {
    if (environment.contains(name)) environment[name] = place_of(environment[name]);
  }
  const std::string home = home_folder();
  for (auto& [path, content] : std::exchange(files, {}))
    files[lies_in(path, home) ? home_ + path.substr(home.size()) : place_of(path)] = std::move(content);
}

Result<Descriptor> Landlocked::link(std::string name, Descriptor broker, std::vector<std::uint16_t> ports) {
  TENON_TRY(ends, make_sockets(SOCK_SEQPACKET));
  channel_ = std::move(ends[0]);
  broker_ = std::move(broker);
  confined_.process.module = std::move(name);
  confined_.ports = std::move(ports);
  return std::move(ends[1]);
}

Result<> Landlocked::open_gate(const Call& call) {
  const Descriptor channel = std::move(channel_);
  const Descriptor broker = std::move(broker_);
  confined_.process.channel = channel.get();
  confined_.broker = broker.get();
  return call.instance().use(landlock::attend, confined_);
}

}  // namespace tenon::sandbox
