#include "shells.hpp"

#include "shell_memory.hpp"

namespace tenon::sandbox {

Result<Shell::Turn> Shell::take_turn(Call& call) {
  const auto watch = call.on_cancel([this] {
    const std::scoped_lock lock(mutex_);
    released_.notify_all();
  });
  std::unique_lock lock(mutex_);
  released_.wait(lock, [&] { return !taken_ || call.cancelled(); });
  TENON_CHECK(call.proceed());
  taken_ = true;
  return Turn(this, give_back);
}

Shell::Turn Shell::try_turn() {
  const std::scoped_lock lock(mutex_);
  return {std::exchange(taken_, true) ? nullptr : this, give_back};
}

void Shell::give_back(Shell* shell) {
  const std::scoped_lock lock(shell->mutex_);
  shell->taken_ = false;
  shell->released_.notify_all();
}

std::shared_ptr<const ProcessTree> Shell::processes() {
  const std::scoped_lock lock(mutex_);
  return processes_;
}

void Shell::read_background(const Job& job) {
  if (sandbox_) sandbox_->forward_waiting(job);
}

Result<> Shell::end(const Call& call) {
  const Job none;
  Notes unread(call, none, folder_);
  return sandbox_ ? retire(call, unread) : Result<>();
}

Result<> Shell::retire(const Call& call, Notes& notes) {
  sandbox_->stop();
  if (auto saved = sandbox_->saved_state()) saved_state_ = std::move(*saved);
  sandbox_.reset();
  if (std::exchange(has_background_, false)) {
    notes.add(
        "what the sandbox may see has changed, so it was started anew and its background processes ended",
        "Start them again. The shell's folder and variables were kept.");
  }
  return settle_gone(call, known_, notes);
}

Result<> Shell::prepare(Call& call, const Job& job, Notes& notes) {
  if (sandbox_ && !sandbox_->is_intact()) TENON_CHECK(retire(call, notes));
  workspace::MountQuery query = query_for(call, known_.name, job);
  if (sandbox_) query.known = token_;
  TENON_TRY(plan, call.use(workspace::mounts, query, job.options));
  if (sandbox_ && plan.token == token_) return {};
  if (sandbox_) {
    // To retire it is to give up that plan too.
    TENON_CHECK(retire(call, notes));
    return prepare(call, job, notes);
  }
  std::string home = plan.storage + "/home";
  ::chmod(home.c_str(), 0700);  // A command may have shut itself out.
  auto started = ::mkdir(home.c_str(), 0700) != 0 && errno != EEXIST
                     ? fail(system_error("create", home))
                     : Sandbox::start(call.instance(), {.plan = [&] { return plan; },
                                                        .name = known_.name,
                                                        .folder = call.instance().root(),
                                                        .lasting = true,
                                                        .saved_state = saved_state_,
                                                        .kept_home = std::move(home)});
  if (!started) {
    TENON_CHECK(settle_gone(call, known_, notes));
    return fail(started.error());
  }
  sandbox_ = std::move(*started);
  token_ = std::move(plan.token);
  const std::scoped_lock lock(mutex_);
  processes_ = sandbox_->processes();
  return {};
}

Result<Exit> Shell::execute(Call& call, const Job& job, Notes& notes) {
  TENON_CHECK(prepare(call, job, notes));
  if (std::exchange(lost_background_, false))
    notes.add("an earlier command was stopped, and the background processes ended with it",
              "Start them again.");
  auto exit = run_and_settle(call, known_, *sandbox_, job, notes);
  lost_background_ = has_background_ && !exit && sandbox_->processes()->list().empty();
  has_background_ = exit && exit->busy;
  if (!exit || exit->folder.empty()) return exit;
  folder_ = exit->folder;
  if (run_of(call).empty()) return exit;
  if (const auto kept = remember_shell(call, {folder_, sandbox_->saved_state().value_or("")}); !kept)
    call.log_warning("a resume will not have the shell's folder and variables: ", kept.error().message);
  return exit;
}

Result<> Shell::take_up(Call& call, Job job, Notes& notes) {
  auto memory = recall_shell(call);
  if (!memory) return {};
  saved_state_ = std::move(memory->state);
  job.command = ":";
  TENON_CHECK(execute(call, job, notes));
  if (folder_ != memory->folder) {
    return fail(Code::conflict,
                concat("the run was resumed, and the shell's folder ", memory->folder,
                       " is gone, so the command did not run"),
                concat("The shell is now in ", folder_, '.'));
  }
  notes.add("the run was resumed, so the shell's background processes and $HOME are gone",
            "Its folder and variables were kept.");
  return {};
}

Result<Exit> Shell::run(Call& call, const Job& job, Notes& notes) {
  if (folder_.empty()) TENON_CHECK(take_up(call, job, notes));
  return execute(call, job, notes);
}

std::shared_ptr<Shell> Shells::of(const std::string& session, const Call& call) {
  const std::string owner = is_a_subagent(call) ? run_of(call) : "";
  const std::scoped_lock lock(mutex_);
  auto& shell = shells_[session][owner];
  if (!shell) shell = std::make_shared<Shell>(session, owner);
  return shell;
}

std::vector<std::shared_ptr<Shell>> Shells::all_main() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Shell>> found;
  for (const auto& [session, shells] : shells_) {
    if (const auto main = shells.find(""); main != shells.end()) found.push_back(main->second);
  }
  return found;
}

Result<> Shells::end_subagents(const std::string& session, const Call& call) {
  std::unique_lock lock(mutex_);
  auto ended = std::exchange(shells_[session], {});
  shells_[session].insert(ended.extract(""));
  lock.unlock();
  for (const auto& [owner, shell] : ended) TENON_CHECK(shell->end(call));
  return {};
}

void Shells::end(const std::string& session) {
  std::unique_lock lock(mutex_);
  const auto ended = shells_.extract(session);
  lock.unlock();  // Ending it waits for its processes.
}

}  // namespace tenon::sandbox
