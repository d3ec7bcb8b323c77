#include "processes.hpp"

#include <sys/syscall.h>

#include "common/census.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/process.hpp"

namespace tenon::sandbox {
namespace {

using confinement::figure;
using confinement::process_file;

struct Sighting {
  pid_t on_host = 0;
  pid_t parent_on_host = 0;
  pid_t inside = 0;
};

std::vector<Sighting> all_processes() {
  std::vector<Sighting> all;
  for (const pid_t id : confinement::other_processes().value_or(std::vector<pid_t>())) {
    const std::string status = process_file(id, "status");
    const auto label = status.find("\nNSpid:");
    if (label == std::string::npos || contains(status, "\nState:\tZ")) continue;
    // The last of the line's ids is that in the innermost namespace.
    const auto last = status.rfind('\t', status.find('\n', label + 1));
    all.push_back({id, static_cast<pid_t>(figure(status, "\nPPid:")),
                   static_cast<pid_t>(figure(status.substr(last), "\t"))});
  }
  return all;
}

/// Each comes after its parent.
std::vector<Sighting> descendants_of(pid_t root, const std::vector<Sighting>& all) {
  std::vector<Sighting> found{{root}};
  for (std::size_t next = 0; next < found.size() && next <= all.size(); ++next) {
    const pid_t parent = found[next].on_host;
    std::ranges::copy_if(all, std::back_inserter(found),
                         [&](const Sighting& it) { return it.parent_on_host == parent; });
  }
  found.erase(found.begin());
  return found;
}

std::vector<Sighting> background_of(const ProcessTree& tree) {
  const pid_t root = tree.root;
  auto found = root == 0 ? std::vector<Sighting>() : descendants_of(root, all_processes());
  std::erase_if(found, [&](const Sighting& it) { return it.inside == 1 || it.inside == tree.shell; });
  return found;
}

std::string command_line_of(pid_t id) {
  constexpr std::size_t longest = 200;
  std::string line = process_file(id, "cmdline");
  if (contains(line, "__tenon_command")) return "(a subshell)";
  std::ranges::replace(line, '\0', ' ');
  std::ranges::replace(line, '\n', ' ');
  return printable(utf8_prefix(trim(line), longest));
}

void signal_and_wait(const std::vector<Descriptor>& processes, int signal) {
  for (const Descriptor& process : processes)
    ::syscall(SYS_pidfd_send_signal, process.get(), signal, nullptr, 0);
  const Deadline patience(std::chrono::seconds(2));
  for (const Descriptor& process : processes) {
    std::array<pollfd, 1> watched{{{process.get(), POLLIN}}};
    if (process) wait_for_any(watched, patience);
  }
}

}  // namespace

std::vector<RunningProcess> ProcessTree::list() const {
  const auto found = background_of(*this);
  std::vector<RunningProcess> listed;
  for (const Sighting& process : found) {
    const auto parent = std::ranges::find(found, process.parent_on_host, &Sighting::on_host);
    listed.push_back({process.inside, parent != found.end() ? std::optional(parent->inside) : std::nullopt,
                      command_line_of(process.on_host)});
  }
  std::ranges::sort(listed, {}, &RunningProcess::id);
  return listed;
}

bool ProcessTree::stop(pid_t id) const {
  const auto found = background_of(*this);
  const auto named = std::ranges::find(found, id, &Sighting::inside);
  if (named == found.end()) return false;
  auto family = descendants_of(named->on_host, found);
  family.insert(family.begin(), *named);
  // An id may go to another process while this waits. A descriptor cannot.
  std::vector<Descriptor> processes;
  processes.reserve(family.size());
  for (const Sighting& member : family)
    processes.emplace_back(static_cast<int>(::syscall(SYS_pidfd_open, member.on_host, 0)));
  for (const int signal : {SIGTERM, SIGKILL}) signal_and_wait(processes, signal);
  return true;
}

}  // namespace tenon::sandbox
