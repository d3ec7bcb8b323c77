// A sandbox's first process. It starts commands, enforces the limits, passes clients on to the host, and
// ends every process when the host goes away. Nothing inside can signal or trace it.
//
// Given a scratch folder as its argument, it stays outside, and its one program is a launcher that submits to
// Landlock.
#include <sys/signalfd.h>
#include <sys/un.h>

#include <cstdlib>

#include "common/broker_link.hpp"
#include "common/disk_watch.hpp"
#include "common/landlock.hpp"
#include "common/seccomp_filter.hpp"
#include "control.hpp"
#include "frames.hpp"
#include "lasting_bash.hpp"

namespace tenon::sandbox {
namespace {

using namespace confinement;

using namespace std::chrono_literals;
using control::Kind;

/// From here on, the workspace serves the calls that change files.
Result<> pass_through_gate() {
  const auto order = control::receive(control::channel);
  if (!order) return fail(Code::unavailable, "");  // The host has changed its mind.
  if (!order->attached) return {};
  const Descriptor listener(load_filter_with_listener(control::content_of(order->attached.get())));
  if (!listener) return fail(system_error("get", "a seccomp listener"));
  control::send(control::channel, {Kind::gate}, listener.get());
  return {};
}

/// The kernel compiles the filters while the mounter works.
Result<> await_confinement() {
  const Descriptor mounter(control::mounter);
  const Descriptor filter(control::filter);
  const Descriptor own(::open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC));
  control::send(mounter.get(), {Kind::ready}, own.get());
  if (load_filter(control::content_of(filter.get())) != 0)
    return fail(system_error("load", "the system call filter"));
  TENON_CHECK(pass_through_gate());
  if (control::receive(mounter.get())) return {};
  return fail(Code::unavailable, "");  // The mounter has said why, or the host has changed its mind.
}

/// `files` has each one's path and content. What is there already stays, such as a file that is shown from
/// outside.
void furnish(std::span<const std::string> files) {
  for (std::size_t i = 0; i < files.size(); i += 2) {
    const std::filesystem::path path = files[i];
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
    if (file) std::ignore = write_all(file.get(), files[i + 1], path.native());
  }
}

/// From a process with no more rights than the program, which may have left links in its home.
void furnish_landlocked(std::span<const std::string> files) {
  const pid_t child = ::fork();
  if (child > 0) ::waitpid(child, nullptr, 0);
  if (child != 0) return;
  if (landlock::submit_to(Descriptor(control::ruleset), Descriptor(control::filter))) furnish(files);
  ::_exit(0);
}

class Supervisor {
 public:
  explicit Supervisor(std::string scratch) : landlocked_(!scratch.empty()), folder_(std::move(scratch)) {}
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor() {
    end_all();
    std::error_code ignored;
    if (!is_confined() && !folder_.empty()) std::filesystem::remove_all(folder_, ignored);
  }

  Result<> set_up() {
    TENON_CHECK(is_confined() ? await_confinement() : pass_through_gate());
    const std::string given = control::content_of(control::setup);
    if (given.size() <= sizeof(setup_)) return fail(Code::validation, "only the sandbox module starts this");
    std::memcpy(&setup_, given.data(), sizeof(setup_));
    const auto words = unpack(std::string_view(given).substr(sizeof(setup_)));
    const auto files = std::span(words).subspan(5, 2 * std::stoul(words.at(4)));
    landlocked_ ? furnish_landlocked(files) : furnish(files);
    if (setup_.brokered) TENON_CHECK(listen_for_broker(words.at(3)));
    plain_ = {.arguments = {words.at(0)},
              .environment = {words.begin() + 5 + std::ssize(files), words.end()},
              .descriptors = {control::input, control::output, control::errors},
              .folder = words.at(1)};
    std::vector<std::string> written{"/tmp"};
    for (const auto folder : split(words.at(2), '\n')) written.emplace_back(folder);
    disks_.watch(written, setup_.has_disk_margin ? std::optional(setup_.disk_margin) : std::nullopt);
    TENON_CHECK(harden(setup_.max_tasks, setup_.network));
    if (landlocked_) {
      plain_.descriptors.insert(plain_.descriptors.end(),
                                {control::gate_channel, control::filter, control::ruleset});
    } else {
      TENON_CHECK(choose_folder());
      TENON_CHECK(listen());
    }
    sigset_t signals{};
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGCHLD);
    ::sigprocmask(SIG_BLOCK, &signals, nullptr);
    ::signal(SIGPIPE, SIG_IGN);
    children_ = Descriptor(::signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
    if (!children_) return fail(system_error("watch", "the sandbox's processes"));
    if (setup_.lasting) bash_.emplace(folder_, control::content_of(control::state));
    control::send(control::channel, {Kind::ready});
    return {};
  }

  /// Until the host goes away, or the one command of a sandbox that does not last has ended.
  void serve() {
    do {
      std::vector<pollfd> watched{{{control::channel, POLLIN},
                                   {listener_.get(), POLLIN},
                                   {children_.get(), POLLIN},
                                   {running_ && bash_ ? bash_->finished_descriptor() : -1, POLLIN}}};
      broker_.watch(watched);
      wait_for_any(watched, next_census_);
      broker_.tend(std::span(watched).subspan(4));
      if (watched[1].revents != 0) admit_client();
      if (watched[3].revents != 0) {
        if (const auto status = bash_->take_status()) finish(*status);
      }
      if (watched[2].revents != 0) reap();
      if (next_census_.passed()) enforce_limits();
      if (watched[0].revents != 0 && !obey()) return;
    } while (bash_ || !finished_);
  }

 private:
  Result<> listen_for_broker(std::string_view listed) {
    std::vector<std::uint16_t> ports;
    for (const auto word : split(listed, ' ')) {
      if (!word.empty()) std::from_chars(word.begin(), word.end(), ports.emplace_back());
    }
    return broker_.open(Descriptor(control::broker), ports);
  }

  Result<> choose_folder() {
    std::string folder(is_confined() ? runtime_folder : "/tmp/tenon-unconfined-XXXXXX");
    if (!is_confined() && ::mkdtemp(folder.data()) == nullptr) return fail(system_error("create", folder));
    folder_ = folder;
    if (!is_confined()) plain_.environment.push_back(concat(socket_variable, '=', folder, "/socket"));
    return {};
  }

  /// Anew where an earlier command removed the socket.
  Result<> listen() {
    const std::string path = folder_ + "/socket";
    if (listener_ && ::access(path.c_str(), F_OK) == 0) return {};
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof(address.sun_path) - 1);
    listener_ = Descriptor(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (::bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) != 0 ||
        ::listen(listener_.get(), SOMAXCONN) != 0) {
      return fail(system_error("listen on", path));
    }
    return {};
  }

  bool obey() {
    const auto received = control::receive(control::channel);
    if (!received) return false;
    if (received->message.kind == Kind::interrupt && running_) stop_command();
    if (received->message.kind == Kind::pause) time_left_ms_ = std::exchange(deadline_, {}).remaining_ms();
    if (received->message.kind == Kind::resume && time_left_ms_ >= 0)
      deadline_ = Deadline(std::chrono::milliseconds(time_left_ms_));
    if (received->message.kind != Kind::run) return true;
    running_ = true;
    disks_.begin();
    const auto timeout = std::chrono::milliseconds(received->message.timeout_ms);
    deadline_ = timeout > 0ms ? Deadline(timeout) : Deadline();
    next_census_ = Deadline(census_interval);
    const std::string content = control::content_of(received->attached.get());
    if (const auto started = bash_ ? submit(content) : start_program(unpack(content)); !started) {
      std::ignore = write_all(control::errors, concat("tenon: ", started.error().message, '\n'), "stderr");
      end_all();
      finish(started.error().code == Code::not_found ? 127 : 126);
    }
    return true;
  }

  Result<> start_program(std::vector<std::string> arguments) {
    if (::chdir(plain_.folder.c_str()) != 0) return fail(system_error("enter", plain_.folder));
    if (std::string& program = arguments.at(0); !contains(program, "/")) {
      const auto path = std::ranges::find_if(plain_.environment,
                                             [](const std::string& set) { return set.starts_with("PATH="); });
      const auto found = find_program(program, path == plain_.environment.end() ? "" : path->substr(5));
      if (!found) return fail(Code::not_found, concat(program, ": command not found"));
      program = *found;
    }
    plain_.arguments = std::move(arguments);
    TENON_TRY(process, Process::start(plain_));
    main_ = std::move(process);
    ::close(control::input);
    return {};
  }

  Result<> submit(std::string_view command) {
    TENON_CHECK(listen());
    reap_children();
    if (!main_) {
      TENON_TRY(launch, bash_->prepare(plain_));
      TENON_TRY(process, Process::start(launch));
      main_ = std::move(process);
      control::send(control::channel, {.kind = Kind::ready, .shell = main_.id()}, bash_->state_descriptor());
    }
    TENON_CHECK(bash_->submit(command));
    ::kill(main_.id(), SIGCONT);
    return {};
  }

  void admit_client() const {
    const Descriptor client(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!client) return;
    if (!running_) {
      refuse_client(client.get(), "verbs are served only while a command runs, and none does",
                    "Run it in the foreground, or `wait` for it.");
    } else if (!control::send(control::channel, {Kind::client}, client.get(), MSG_DONTWAIT)) {
      refuse_client(client.get(), "the host has too many verbs waiting", "Run fewer at once.");
    }
  }

  /// False once there is no child left.
  bool reap_children() {
    signalfd_siginfo notice{};
    std::ignore = ::read(children_.get(), &notice, sizeof(notice));
    while (true) {
      siginfo_t ended{};
      if (::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0) return false;
      if (ended.si_pid == 0) return true;
      if (main_ && ended.si_pid == main_.id()) {
        main_.wait();
      } else {
        ::waitpid(ended.si_pid, nullptr, 0);
      }
    }
  }

  void reap() {
    reap_children();
    if (running_ && !main_) finish(main_.wait());
  }

  void await_child(std::chrono::milliseconds most) const {
    std::array<pollfd, 1> watched{{{children_.get(), POLLIN}}};
    wait_for_any(watched, Deadline(most));
  }

  void end_all() {
    if (setup_.gentle && reap_children()) {
      main_.signal(SIGTERM);
      await_child(1s);
    }
    while (reap_children()) {
      kill_descendants();
      await_child(10ms);
    }
  }

  void stop_command() {
    end_all();
    if (running_) finish(128 + SIGKILL);
  }

  /// Stops a shell that is alone, since a trap or a function could make it go on by itself.
  bool come_to_rest() {
    if (!main_) return count_descendants() == 0;
    ::kill(main_.id(), SIGSTOP);
    await_child(50ms);
    siginfo_t stopped{};
    ::waitid(P_PID, main_.id(), &stopped, WSTOPPED | WNOHANG);
    if (stopped.si_pid != 0 && count_descendants() == 1) return true;
    ::kill(main_.id(), SIGCONT);
    return false;
  }

  void finish(int status) {
    if (!bash_) end_all();
    reap_children();
    report_.status = status;
    report_.idle = !bash_ || come_to_rest();
    if (main_) {
      std::ignore = ::readlink(concat("/proc/", main_.id(), "/cwd").c_str(), report_.folder.data(),
                               report_.folder.size() - 1);
    }
    if (report_.idle) next_census_ = {};
    // Between commands the host does not watch the link, so the broker must have it by then.
    report_.idle ? broker_.look() : broker_.hand_over();
    control::send(control::channel, std::exchange(report_, {Kind::ended}));
    running_ = false;
    finished_ = true;
  }

  // Resource limits cannot do this: RLIMIT_NPROC does not bind root, and RLIMIT_AS counts the address
  // space that Node, the JVM and sanitizers only reserve.
  void enforce_limits() {
    const auto began = std::chrono::steady_clock::now();
    auto members = take_census();
    std::uint64_t tasks = 0;
    if (members) {
      for (const Member& member : *members) tasks += member.threads;
    }
    report_.timed_out = running_ && deadline_.passed();
    const bool crowded = !members || tasks > setup_.max_tasks;
    report_.too_many_tasks |= crowded;
    const bool fills_a_disk = tasks > 0 && disks_.is_short();
    report_.out_of_disk |= fills_a_disk;
    if (report_.timed_out || crowded || fills_a_disk) {
      stop_command();
    } else if (over_memory(*members)) {
      report_.out_of_memory = true;
      ::kill(std::ranges::max(*members, {}, &Member::memory_bytes).id, SIGKILL);
    }
    const auto spent = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::steady_clock::now() - began);
    next_census_ = Deadline(std::clamp<std::chrono::milliseconds>(10 * spent, census_interval, 250ms));
  }

  bool over_memory(std::vector<Member>& members) const {
    const auto over = [&] {
      std::uint64_t total = 0;
      for (const Member& member : members) total += member.memory_bytes;
      return total > setup_.memory_bytes;
    };
    if (!over()) return false;
    for (Member& member : members) member.memory_bytes = proportional_memory(member);
    return over();
  }

  static constexpr std::chrono::milliseconds census_interval{25};

  control::Setup setup_;
  Launch plain_;
  confinement::DiskWatch disks_;
  network::InnerLink broker_;
  bool landlocked_;
  std::string folder_;
  Descriptor listener_;
  Descriptor children_;
  std::optional<LastingBash> bash_;
  Process main_;
  bool running_ = false;
  bool finished_ = false;
  Deadline deadline_;
  int time_left_ms_ = -1;
  Deadline next_census_;
  control::Message report_{Kind::ended};
};

}  // namespace
}  // namespace tenon::sandbox

int main(int count, char** arguments) {
  tenon::sandbox::Supervisor supervisor(count > 1 ? arguments[1] : "");
  if (const auto ready = supervisor.set_up(); !ready) {
    std::ignore = tenon::write_all(STDERR_FILENO, ready.error().message, "stderr");
    return 1;
  }
  supervisor.serve();
  return 0;
}
