#include "gate/gate.hpp"

#include <linux/capability.h>
#include <sched.h>

namespace tenon::workspace {
namespace {

using namespace std::chrono_literals;

/// Under root, the gate is to do no more than the sandbox's own processes could. It binds this thread alone.
bool drop_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  if (::syscall(SYS_capget, &header, sets.data()) != 0) return false;
  for (auto& set : sets) set.effective = 0;
  return ::syscall(SYS_capset, &header, sets.data()) == 0;
}

std::vector<std::string> paths_of(const std::vector<Area>& areas) {
  std::vector<std::string> paths(areas.size());
  std::ranges::transform(areas, paths.begin(), &Area::path);
  return paths;
}

/// Root's programs, such as tar and `cp -a`, fail if they cannot give a file away. A sandbox knows no other
/// user, so the file stays root's, as it would stay any other user's.
bool gives_away_as_root(const SystemCall& call) {
  const auto is_other = [](std::uint64_t given, std::uint32_t own) {
    const auto id = static_cast<std::uint32_t>(given);
    return id != own && id != UINT32_MAX;
  };
  return call.act == Act::set_owner && ::geteuid() == 0 &&
         (is_other(call.values[0], 0) || is_other(call.values[1], ::getegid()));
}

void block_signals() {
  sigset_t all{};
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, nullptr);
}

}  // namespace

Gate::Gate(Project& project, std::shared_ptr<Keeper> keeper, GateTerms terms, Descriptor listener,
           Descriptor alarm)
    : terms_(std::move(terms)),
      keeper_(std::move(keeper)),
      listener_(std::move(listener)),
      rules_(project.layout, project.survey, terms_.unlock, terms_.named.value_or(NamedPaths()),
             terms_.shown),
      effects_(project.layout, terms_.unlock.empty() && !(keeper_ && keeper_->is_trial()), terms_.storage),
      opener_(listener_, rules_, terms_.masks ? &effects_ : nullptr),
      connector_(listener_, rules_, terms_.named ? terms_.named->to_read : paths_of(project.layout.areas)),
      workplace_{project.layout,
                 project.places,
                 listener_,
                 rules_,
                 connector_,
                 keeper_.get(),
                 terms_.sandbox,
                 terms_.masks ? &effects_ : nullptr,
                 terms_.asks ? Consent::none : Consent::all},
      alarm_(std::move(alarm)),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

Gate::~Gate() {
  thread_.request_stop();
  wakeup_.raise();
  thread_.join();
  if (!keeper_) return;
  const auto locked = keeper_->lock();
  keeper_->rest(terms_.sandbox, true);
}

void Gate::begin_command(bool asks) {
  rules_.begin_command();
  {
    const std::scoped_lock own(mutex_);
    attended_ = !terms_.named;
    // What an earlier command left running must not borrow this one's consent.
    workplace_.consent = asks || in_background_ == Consent::none ? Consent::none : Consent::all;
    if (std::exchange(obstacle_, std::nullopt)) wakeup_.raise();
  }
  if (!keeper_) return;
  const auto locked = keeper_->lock();
  keeper_->wake(terms_.sandbox);
}

Held Gate::leftover() {
  const auto path = workplace_.consent == Consent::none ? effects_.leftover() : std::nullopt;
  if (!path) return {};
  const std::scoped_lock own(mutex_);
  asked_ = clock_now();
  return {workplace_.layout.shown(*path), keeper_ && keeper_->history()};
}

void Gate::answer(bool approved, const Held& held) {
  const std::scoped_lock own(mutex_);
  denied_ = !approved;
  if (!approved && !keeper_) return effects_.prepare_taking_back(asked_);
  if (!approved) {
    const auto locked = keeper_->lock();
    return effects_.prepare_taking_back(asked_, keeper_->marked());
  }
  workplace_.consent = held.undoable ? Consent::undoable : Consent::all;
  obstacle_.reset();
  wakeup_.raise();
}

void Gate::take_back() {
  const auto savepoint = effects_.take_savepoint();
  const auto restored = savepoint ? savepoint->roll_back(workplace_.places, keeper_.get()) : Result<>();
  if (restored) return;
  rules_.note_refusal("", {"", concat("the build output was not put back: ", restored.error().message),
                           restored.error().hint});
}

std::vector<Reversal> Gate::end_command(bool idle) {
  bool takes_back = false;
  {
    const std::scoped_lock own(mutex_);
    takes_back = std::exchange(denied_, false) && workplace_.consent == Consent::none;
    in_background_ =
        idle ? std::nullopt
             : std::optional(std::max(in_background_.value_or(Consent::none), workplace_.consent.load()));
    workplace_.consent = in_background_.value_or(Consent::none);
    attended_ = false;
    leave_ = Leave::unasked;
    refusal_ = {};
    if (std::exchange(obstacle_, std::nullopt)) wakeup_.raise();
  }
  if (takes_back) take_back();
  if (keeper_) {
    const auto locked = keeper_->lock();
    if (idle) keeper_->rest(terms_.sandbox, false);
    effects_.end_command(keeper_->marked());
  } else {
    effects_.end_command();
  }
  connector_.tell_dead_end();
  return rules_.take_refusals();
}

void Gate::keep_with(std::shared_ptr<Keeper> keeper, bool shared) {
  const std::scoped_lock between_calls(serving_);
  shared_ = shared;
  if (keeper == keeper_) return;
  if (keeper_) {
    const auto locked = keeper_->lock();
    keeper_->rest(terms_.sandbox, false);
  }
  keeper_ = std::move(keeper);
  workplace_.keeper = keeper_.get();
  wakeup_.raise();
  if (!keeper_) return;
  const auto locked = keeper_->lock();
  keeper_->wake(terms_.sandbox);
}

void Gate::pause() {
  workplace_.consent = Consent::none;
  keep_with(nullptr, false);
}

void Gate::resume(std::shared_ptr<Keeper> keeper) {
  keep_with(std::move(keeper), false);
  const std::scoped_lock own(mutex_);
  workplace_.consent = in_background_.value_or(Consent::none);
  obstacle_.reset();
  wakeup_.raise();
}

std::optional<Obstacle> Gate::obstacle() {
  const std::scoped_lock own(mutex_);
  asked_ = clock_now();
  return obstacle_;
}

void Gate::release(Leave leave, const Error& refusal) {
  const std::scoped_lock own(mutex_);
  if (leave != Leave::unasked) leave_ = leave;
  refusal_ = refusal;
  obstacle_.reset();
  wakeup_.raise();
}

Answer Gate::change(const seccomp_notif& notice, const SystemCall& call, const Requester& requester) {
  auto [answer, obstacle] = attempt_change(workplace_, notice, call, requester,
                                           {.waived = leave_ == Leave::granted, .shared = shared_});
  if (!obstacle) return std::move(answer);
  std::unique_lock own(mutex_);
  if (obstacle->first_change) {
    auto locked = keeper_->lock();
    // Whoever hears of it may want to build, and would wait for the command's lock or disturb its files.
    keeper_->note_closings();
    if (!attended_ || keeper_->open_files().any_is_written() || requester.sandbox_holds_a_lock() ||
        keeper_->is_build_folder(without_dots(requester.absolute(AT_FDCWD, ".").value_or("/")))) {
      keeper_->stop_announcing();
      locked.unlock();
      own.unlock();
      return change(notice, call, requester);
    }
  }
  // What needs consent waits for the next command, beneath which somebody can be asked.
  if (!obstacle->held.change && (!attended_ || leave_ == Leave::refused)) {
    const Error& cause = refusal_.message.empty() ? obstacle->cause : refusal_;
    rules_.note_refusal("", {"", cause.message, cause.hint});
    return Answer::failure(obstacle->first_change ? ECANCELED : EDQUOT);
  }
  held_.push_back(notice);
  if (!obstacle_) obstacle_ = std::move(obstacle);
  ::eventfd_write(alarm_.get(), 1);
  return {Answer::Kind::later};
}

Answer Gate::decide(const seccomp_notif& notice) {
  auto call = decode_call(notice.data);
  if (call) workplace_.umasks.note(static_cast<pid_t>(notice.pid), *call);
  if (call && call->act == Act::set_umask) return {};
  // Without a sandbox, a process may have a root of its own.
  if (!root_ || terms_.unconfined)
    root_ =
        Descriptor(::open(concat("/proc/", notice.pid, "/root").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!call || !root_) return terms_.unconfined ? Answer() : Answer::failure(EACCES);
  if (const auto missed = listener_.take_missed_answer(notice)) {
    if (call->act != Act::open_file) return Answer::failure(*missed);
    if (*missed == 0) call->flags &= ~O_EXCL;
  }
  if (!terms_.unconfined && gives_away_as_root(*call)) return Answer::like(0);
  const Landlocked* landlocked = terms_.landlocked.get();
  const Requester requester(static_cast<pid_t>(notice.pid), root_.get(),
                            landlocked != nullptr ? &landlocked->sights() : nullptr);
  if (call->act == Act::connect && landlocked != nullptr)
    return landlocked->connect(listener_, notice, *call, requester);
  if (call->act == Act::connect) return connector_.connect(notice, *call, requester);
  if (call->act == Act::make_pair) return connector_.make_pair(notice, *call, requester);
  if (call->act == Act::make_socket) connector_.note_binding(*call, requester);
  const bool opens = call->act == Act::open_file;
  const bool may_change =
      opens ? (call->flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != 0 : call->act != Act::execute;
  Answer answer = terms_.writable && may_change ? change(notice, *call, requester) : Answer();
  if (landlocked != nullptr && answer.kind == Answer::Kind::kernel && call->act >= Act::set_mode)
    answer = landlocked->alter(listener_, notice, *call, requester);
  if (terms_.hides && answer.kind == Answer::Kind::kernel) {
    if (opens && (call->flags & O_ACCMODE) == O_RDONLY) answer = opener_.open(notice, *call, requester);
    if (call->act == Act::execute) answer = opener_.execute(*call, requester);
  }
  return answer;
}

/// Installers ask for the same folder before each file.
bool Gate::asks_for_a_folder_again(const seccomp_notif& notice) const {
  const auto call = decode_call(notice.data);
  if (!call || call->act != Act::make_folder) return false;
  const Requester requester(static_cast<pid_t>(notice.pid), root_.get(), nullptr);
  const auto whole = requester.path_for(call->first, 0);
  return whole && requester.open(*whole, O_PATH | O_DIRECTORY);
}

/// For a moment, beside the other thread. One decides while the other receives and answers.
void Gate::serve_in_turn() {
  for (const Deadline end(2ms); !end.passed();) {
    const auto notice = listener_.receive_in_turn();
    if (!notice) {
      std::array watched{pollfd{listener_.descriptor(), POLLIN}};
      wait_for_any(watched, end);
      if ((watched[0].revents & POLLIN) == 0) return;
      continue;
    }
    crowd_.note(notice->pid);
    Answer answer = Answer::failure(EEXIST);
    if (!asks_for_a_folder_again(*notice)) {
      const auto deciding = lock_eagerly(serving_);
      if (keeper_ && keeper_->open_files().any_is_written()) note_closings();
      answer = decide(*notice);
    }
    listener_.answer(*notice, std::move(answer));
  }
}

/// Starts or ends the second thread, which inherits the first one's umask, signal mask and lack of privilege.
/// True if there is or was one.
bool Gate::regroup(std::jthread& second, bool possible) try {
  const bool wanted = possible && cores_.are_several() && crowd_.is_dense();
  if (second.joinable() == wanted) return wanted;
  const auto serve_beside = [this](const std::stop_token& stop) {
    cores_.take_half(false);
    while (!stop.stop_requested()) serve_in_turn();
  };
  second = wanted ? std::jthread(serve_beside) : std::jthread();
  wanted ? cores_.take_half(true) : cores_.take_all();
  return true;
} catch (const std::system_error&) {
  return false;
}

void Gate::note_closings() {
  const auto locked = keeper_->lock();
  keeper_->note_closings();
}

void Gate::serve(const std::stop_token& stop) {
  constexpr auto between_signs_of_life = 25ms;
  constexpr auto between_looks_at_pipes = 5ms;
  constexpr std::size_t always_watched = 3;
  block_signals();
  workplace_.own_umask = ::unshare(CLONE_FS) == 0;
  if (workplace_.own_umask) ::umask(0);
  const bool serving = terms_.unconfined || drop_capabilities();
  Deadline next_sign(between_signs_of_life);
  std::jthread second;
  std::unique_lock busy(serving_);
  for (std::vector<pollfd> watched; !stop.stop_requested();) {
    // A file that was closed before a call was made shows in the same poll, since it is looked at later.
    watched = {{listener_.descriptor(), POLLIN},
               {wakeup_.descriptor(), POLLIN},
               {keeper_ ? keeper_->open_files().descriptor() : -1, POLLIN}};
    opener_.watch(watched);
    const bool writing = keeper_ && keeper_->open_files().any_is_written();
    const bool piping = watched.size() > always_watched;
    const Deadline idle = workplace_.folders.let_go();
    const Deadline until = piping ? Deadline(between_looks_at_pipes) : writing ? next_sign : idle;
    const bool shareable = serving && listener_.can_be_shared() && !terms_.unconfined && root_;
    busy.unlock();
    const bool shared = regroup(second, shareable);
    if (shared) serve_in_turn();
    wait_for_any(watched, shared ? Deadline(0ms) : until);
    busy = lock_eagerly(serving_);
    if (writing && keeper_ && next_sign.passed()) {
      keeper_->show_life();
      next_sign = Deadline(between_signs_of_life);
    }
    if (watched[2].revents != 0 && keeper_) note_closings();
    if (watched[1].revents != 0) {
      wakeup_.clear();
      for (const seccomp_notif& notice : std::exchange(held_, {})) {
        if (!stop.stop_requested() && listener_.is_waiting(notice)) listener_.answer(notice, decide(notice));
      }
    }
    if (piping) opener_.admit_readers();
    if ((watched[0].revents & POLLIN) == 0 && watched[0].revents != 0) return;
    const auto notice = watched[0].revents != 0 && !shared ? listener_.receive() : std::nullopt;
    if (!notice) continue;
    crowd_.note(notice->pid);
    listener_.answer(*notice, serving ? decide(*notice) : Answer::failure(EPERM));
  }
}

}  // namespace tenon::workspace
