// Notes what a session changes, and keeps what an undo needs. It is told of each change before that is made,
// by a tool or by a sandbox's gate, so it never looks at a file that the session leaves alone.
#pragma once

#include <memory>
#include <mutex>

#include "rules/sorter.hpp"
#include "undo/open_files.hpp"
#include "undo/trial_output.hpp"

namespace tenon::workspace {

/// What is about to happen to the entry at a path.
enum class Use : std::uint8_t {
  write,    ///< Its bytes change in place.
  replace,  ///< It loses that name, or something takes the name's place.
  move,     ///< It goes to another path in the project.
  touch,    ///< It gets another mode, time or name.
};

struct Step {
  std::string path;
  Use use = Use::replace;
  /// What comes to be there, if that is moved.
  std::string from;
  bool makes_folder = false;
  bool sets_attributes = false;
  /// It takes back, or makes again, what a tool did.
  bool of_a_tool = false;
  /// The folder of `path`, where the caller has it open. That spares a walk along the path.
  int folder = -1;
  /// What is at the path, where that needs no look: nothing, before a change that fails if anything has come
  /// there, and afterwards the file that it has opened.
  std::optional<std::optional<Stamp>> known{};

  /// What is at the path now.
  std::optional<Stamp> stamp() const;
};
using Steps = std::vector<Step>;

/// Why a change must wait.
struct Obstacle {
  /// It is the first, and that is to be announced. Otherwise it could not be undone.
  bool first_change = false;
  Error cause;
  /// Or it needs the user's consent, which the caller of the sandbox asks for.
  Held held{};
};

struct Terms {
  bool by_tool = false;
  /// The user has agreed to do without an undo.
  bool waived = false;
  /// It is no first change to announce.
  bool quiet = false;
  /// Nobody was asked, in the belief that it can be undone.
  bool unasked = false;
  /// It may as well be the work of someone else.
  bool shared = false;
};

class Keeper {
 public:
  struct Options {
    std::uint64_t most_bytes = UINT64_MAX;
    bool trial = false;
    bool announce = false;
    bool must_exist = false;
  };

  /// Without a folder it only notes the changes.
  static Result<std::shared_ptr<Keeper>> open(const Layout& layout, const std::optional<std::string>& folder,
                                              const Options& options);
  Keeper(const Layout& layout, const Options& options);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper();

  /// All else needs it, unless it says otherwise. It is held from prepare() to finish().
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  /// It adds steps for a file's other names. After an obstacle, finish() is not needed.
  std::optional<Obstacle> prepare(Steps& steps, const Terms& terms);
  /// Between the two, for a file that a command gets to write.
  void hand_out(Step& step, const Descriptor& file, const std::string& sandbox);
  /// Whether or not the change was made. If it was `forestalled`, what is there now is another's work.
  void finish(const Steps& steps, bool forestalled = false);

  /// These two need no lock.
  const OpenFiles& open_files() const { return open_files_; }
  void show_life() const;

  void note_closings();
  /// Before a tool's change, since the user may have changed what git ignores.
  void look_again();
  /// While a sandbox rests, what changes in its open files is another's work.
  void rest(const std::string& sandbox, bool gone);
  void wake(const std::string& sandbox);

  /// Whether a build may remove that folder, and a command's place to work with it.
  bool is_build_folder(const std::string& path);
  bool writes_a_source();
  bool is_trial() const { return options_.trial; }
  void stop_announcing() { options_.announce = false; }

  /// With what is being written as it is now. The result lasts while the lock is held, until the next change.
  const Edits& edits();
  /// As they were last marked.
  const Edits& marked() const { return edits_; }
  /// It rises with each change.
  std::uint64_t count() const { return count_; }
  const std::optional<History>& history() const { return history_; }
  /// After someone else has changed its history.
  Result<> reload();

 private:
  bool is_users(const Step& step, const Terms& terms);
  bool is_source(const std::string& path);
  void add_other_names(Steps& steps) const;
  Result<> prepare_settled(Step& step, const Terms& terms);
  Result<> prepare_one(Step& step, const Terms& terms);
  void mark_attributes(const std::string& path, const Stamp& stamp);
  Result<> face_others_work(const Step& step, const std::optional<Stamp>& stamp, const Terms& terms);
  Result<> keep_original(const std::string& owner, Edit& edit, const Step& step, const Terms& terms);
  Result<std::string> copy_to_store(const std::string& path);
  std::string new_file_name();
  void tell_apart(const std::string& path, Edit& edit) const;
  void outdate_builds(const std::string& path, Edit& edit) const;
  void close(Edits::iterator edit, const std::optional<Stamp>& stamp);
  void close_unless_replaced(const std::string& path, std::uint64_t identity);
  void note(const std::string& path, const Edit& edit);
  Edits::iterator place_for(const std::string& path);
  Edits::iterator edit_at(const std::string& path);
  Edits::iterator forget(Edits::iterator edit);
  void forget_unchanged();
  bool flush();

  const Layout& layout_;
  Options options_;
  std::mutex mutex_;
  std::optional<History> history_;
  Edits edits_;
  /// By the hash of a folder's path, its latest edit. An install's next lies beside that, and is found there
  /// much sooner than among tens of thousands that begin alike.
  boost::unordered_flat_map<std::size_t, Edits::iterator> latest_;
  Edits with_open_files_;
  Sorter sorter_;
  TrialOutput trial_output_;
  OpenFiles open_files_;
  /// By identity: the paths whose former content is that file, and those of a file with several names.
  std::multimap<std::uint64_t, std::string> lent_;
  std::multimap<std::uint64_t, std::string> linked_;
  /// A file is stored by giving it a second name just before it loses its first. Should it keep that after
  /// all, the second must go. These are the edit's path, and the file's.
  std::vector<std::pair<std::string, std::string>> stored_by_name_;
  /// Someone else has changed a file while it was copied.
  bool overtaken_ = false;
  std::string unwritten_;
  std::string file_prefix_;
  std::uint64_t files_stored_ = 0;
  std::uint64_t bytes_copied_ = 0;
  std::uint64_t count_ = 0;
};

/// Tells a history's build output from the user's files. A mark that the session put into a folder of the
/// user's does not count, or it could keep its changes there out of sight.
Sorter sorter_for(const Layout& layout, const Edits& edits);
bool is_build_output(Sorter& sorter, const std::string& path, const Edit& edit);

}  // namespace tenon::workspace
