#include "gate/changing.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "disk/paths.hpp"
#include "gate/details.hpp"
#include "view/view.hpp"

namespace tenon::workspace {
namespace {

/// An entry of a writable area, on the host. It need not exist.
struct Spot {
  std::string path;
  const Area* area = nullptr;
  HostFolders::Folder folder;
  /// With its slash, if it was given with one.
  std::string name;
  std::optional<Stamp> stamp;

  bool is_folder() const { return stamp && stamp->is_folder(); }
  bool is_link() const { return stamp && stamp->type == FileType::link; }
  /// For a change that fails if the spot was vacant and has been taken since.
  Step step(Use use, bool makes_folder = false) const {
    Step made{.path = path, .use = use, .makes_folder = makes_folder, .folder = folder->get()};
    if (!stamp) made.known.emplace();
    return made;
  }
};

bool ends_in_dots(std::string_view whole) {
  const auto name = leaf_of(whole.substr(0, whole.find_last_not_of('/') + 1));
  return name == "." || name == "..";
}

class Attempt {
 public:
  Attempt(Workplace& workplace, const seccomp_notif& notice, const SystemCall& call,
          const Requester& requester, const Terms& terms)
      : at_(workplace), notice_(notice), call_(call), requester_(requester), terms_(terms) {}

  Attempted run() {
    Answer answer = decide();
    // By the time that the kernel looks, another thread may have made what is missing. It would then say
    // EROFS.
    if (answer.kind == Answer::Kind::kernel && missing_ != 0) answer = Answer::failure(missing_);
    return {std::move(answer), std::move(obstacle_)};
  }

 private:
  Answer decide() {
    switch (call_.act) {
      case Act::open_file:
        return open();
      case Act::execute:
        return {};
      case Act::test_access:
        return test_access();
      case Act::make_folder:
      case Act::make_node:
      case Act::make_link:
        return make_entry();
      case Act::make_hard_link:
        return make_hard_link();
      case Act::make_socket:
        return make_socket();
      case Act::remove:
        return remove();
      case Act::rename:
        return rename();
      default:
        return alter();
    }
  }

  /// Nothing where the kernel is to answer.
  std::optional<Spot> locate(const std::optional<std::string>& whole, bool last_too) {
    // Few names are links, and a spot's stamp tells that anyway.
    if (last_too && whole && lies_in(*whole, at_.layout.root)) {
      if (auto spot = locate(whole, false); spot && !spot->is_link()) return spot;
    }
    const auto route = whole ? requester_.follow(*whole, last_too) : std::nullopt;
    if (whole && !route && (errno == ENOENT || errno == ENOTDIR)) missing_ = errno;
    const Area* area = route && !route->nameless ? area_of(at_.layout.areas, route->path) : nullptr;
    if (area == nullptr || area->ruling.access != Access::writable) return std::nullopt;
    if (!moving_ && !staying_) {
      call_.act == Act::rename || call_.act == Act::make_socket
          ? void(moving_ = std::unique_lock(at_.places))
          : void(staying_ = std::shared_lock(at_.places));
    }
    // The folders on its way may add rules.
    for (const std::string& link : route->links) at_.rules.closing(link);
    Spot spot{route->path, area, nullptr, leaf_of(route->path)};
    // The sandbox may have something of its own at that path, as it has at the home folder. An area's top is
    // the host's, though the folder above it is not.
    const bool is_top = spot.path == area->path;
    spot.folder = is_top ? std::make_shared<const Descriptor>(open_parent(spot.path))
                         : at_.folders.parent_for(spot.path, route->folder);
    if (!spot.folder || !*spot.folder) {
      if (errno == ENOENT) missing_ = errno;
      return std::nullopt;
    }
    spot.stamp = stamp_at(spot.folder->get(), spot.name.c_str());
    if (is_top) {
      const auto theirs = stamp_at(route->folder.get(), spot.name.c_str());
      if (!spot.stamp || !theirs || !spot.stamp->same_entry(*theirs)) return std::nullopt;
    }
    if (whole->ends_with('/')) spot.name += '/';
    return spot;
  }

  /// For a call that makes, removes or renames a name.
  std::optional<Spot> locate_name(const std::optional<std::string>& whole) {
    auto spot = whole && !ends_in_dots(*whole) ? locate(whole, false) : std::nullopt;
    return spot && spot->path != spot->area->path ? std::move(spot) : std::nullopt;
  }

  /// For a call on what a name stands for.
  std::optional<Spot> locate_file(bool last_too) {
    const auto whole = requester_.path_for(call_.first, call_.flags);
    auto spot = locate(whole, call_.first.address && (last_too || (whole && whole->ends_with('/'))));
    if (spot && !spot->stamp) missing_ = ENOENT;
    if (!spot || !spot->stamp || (spot->name.ends_with('/') && !spot->is_folder())) return std::nullopt;
    spot->name = leaf_of(spot->path);
    return spot;
  }

  /// Notes the refusal, if a rule closes `path`.
  bool is_closed(const std::string& path, bool for_a_link = false) const {
    const Ruling* ruling = at_.rules.closing(path);
    const bool may_be_secret = ruling == nullptr && at_.effects != nullptr &&
                               !at_.layout.holds_a_dependency(path) && !at_.effects->is_fresh(path);
    const auto secret = may_be_secret ? at_.rules.secret(path) : std::nullopt;
    if (secret) ruling = &secret->ruling;
    if (ruling != nullptr) at_.rules.note_refusal(path, *ruling);
    if (ruling != nullptr || !for_a_link) return ruling != nullptr;
    ruling = forbidding_link(at_.rules.rules(), path);
    const std::string shown = at_.layout.shown(path);
    if (ruling != nullptr)
      at_.rules.note_refusal(ruling->pattern, {shown, link_refusal(shown, *ruling), ruling->hint});
    return ruling != nullptr;
  }

  mode_t creation_mode(std::uint64_t asked) const {
    const mode_t mask = at_.umasks.of(requester_);
    // The kernel knows when a folder's access list stands in for the mask.
    if (at_.own_umask && std::exchange(at_.umask, mask) != mask) ::umask(mask);
    return static_cast<mode_t>(asked) & (at_.own_umask ? ~0U : ~mask);
  }

  bool has_unknown_names(const Stamp& stamp) const {
    return stamp.type == FileType::file && stamp.links > 1 &&
           !at_.own_links.contains({stamp.device, stamp.identity});
  }

  /// Before a file is written in place. Its other names may be protected, or in a store outside the project
  /// as pnpm's is, and no undo could find them. So they keep the old content, as they do under the file
  /// tools.
  bool make_private(const Spot& spot) const {
    return !spot.stamp || !has_unknown_names(*spot.stamp) || separate_file(spot.path, *spot.stamp);
  }

  Answer hold_for_consent(const std::string& path) {
    const bool undoable = lies_in(path, at_.layout.root) && at_.keeper != nullptr && at_.keeper->history();
    obstacle_ = Obstacle{.held = {at_.layout.shown(path), undoable}};
    return {Answer::Kind::later};
  }

  /// `act` gives the answer.
  template <class Change>
  Answer make(Steps steps, Change act) {
    if (!at_.listener.is_waiting(notice_)) return Answer::failure(ESRCH);
    if (at_.effects == nullptr) return make_and_keep(std::move(steps), act);
    auto assessment = at_.effects->assess(steps, at_.consent, is_temporary());
    if (!assessment.objection.empty()) return hold_for_consent(assessment.objection);
    Answer answer = make_and_keep(std::move(steps), [&] {
      const auto unsaved = at_.effects->save(assessment);
      return unsaved ? hold_for_consent(*unsaved) : act();
    });
    if (!obstacle_ && answer.error == 0) at_.effects->note(std::move(assessment));
    return answer;
  }

  /// As mkstemp and mkdtemp make their entries.
  bool is_temporary() const {
    const mode_t mode = call_.values[0] & 0777;
    return call_.act == Act::make_folder
               ? mode == 0700
               : call_.act == Act::open_file && (call_.flags & O_EXCL) != 0 && mode == 0600;
  }

  template <class Change>
  Answer make_and_keep(Steps steps, Change act) {
    std::erase_if(steps, [&](const Step& step) {
      return at_.keeper == nullptr || !lies_in(step.path, at_.layout.root) ||
             at_.rules.belongs_to_git(step.path);
    });
    if (steps.empty()) return act();
    const auto locked = at_.keeper->lock();
    obstacle_ = at_.keeper->prepare(steps, terms_);
    if (obstacle_) return {Answer::Kind::later};
    Answer answer = act();
    if (answer.error == 0) steps.front().known.reset();
    if (answer.file) at_.keeper->hand_out(steps.front(), answer.file, at_.sandbox);
    at_.keeper->finish(steps, answer.error == EEXIST);
    return answer;
  }

  /// It fails with EEXIST if another file has taken the spot.
  Answer open_as_found(const Spot& spot, mode_t mode) const {
    if (!make_private(spot)) return Answer::failure();
    const bool checks =
        spot.stamp && !has_unknown_names(*spot.stamp) && (call_.flags & O_ACCMODE) != O_RDONLY;
    // Should the user have removed it by now, it must not come back without its mode.
    unsigned flags = spot.stamp ? call_.flags & ~O_CREAT : call_.flags | O_EXCL;
    flags = (checks ? flags & ~O_TRUNC : flags) | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    Descriptor file(::openat(spot.folder->get(), spot.name.c_str(), static_cast<int>(flags), mode));
    if (file && checks) {
      if (stamp_at(file.get(), "").value_or(Stamp()).identity != spot.stamp->identity)
        return Answer::failure(EEXIST);
      if ((call_.flags & O_TRUNC) != 0 && ::ftruncate(file.get(), 0) != 0) return Answer::failure();
    }
    return Answer::opened(std::move(file), call_.flags);
  }

  Answer open(int more_tries = 8) {
    const unsigned flags = call_.flags;
    const bool creates = (flags & O_CREAT) != 0;
    const bool only_new = creates && (flags & O_EXCL) != 0;
    const auto spot = locate(requester_.path_for(call_.first, 0), !only_new && (flags & O_NOFOLLOW) == 0);
    if (!spot) return {};
    // Programs then make a file with a name, which the rules can judge.
    if ((flags & O_TMPFILE) == O_TMPFILE) return Answer::failure(EOPNOTSUPP);
    const bool writes = (flags & (O_ACCMODE | O_TRUNC)) != 0;
    if (spot->name.ends_with('/') || (flags & O_DIRECTORY) != 0) return {};
    if (spot->stamp ? only_new : !creates) return Answer::failure(spot->stamp ? EEXIST : ENOENT);
    if (spot->stamp && (!writes || spot->stamp->type != FileType::file)) return {};
    if (is_closed(spot->path)) return Answer::failure(EROFS);
    const mode_t mode = spot->stamp ? 0 : creation_mode(call_.values[0]);
    Answer answer = make({spot->step(Use::write)}, [&] { return open_as_found(*spot, mode); });
    // What someone else has just made there is judged and kept like any other file.
    if (answer.error == EEXIST && !only_new && more_tries > 0) return open(more_tries - 1);
    return answer;
  }

  Answer test_access() {
    const auto spot = locate_file((call_.flags & AT_SYMLINK_NOFOLLOW) == 0);
    if (!spot || at_.rules.closing(spot->path) != nullptr) return {};
    return Answer::like(::syscall(SYS_faccessat2, spot->folder->get(), spot->name.c_str(), call_.values[0],
                                  AT_EACCESS | AT_SYMLINK_NOFOLLOW));
  }

  Answer make_entry() {
    const auto spot = locate_name(requester_.path_for(call_.first, 0));
    const auto target = spot && call_.act == Act::make_link ? requester_.text_at(call_.values[0]) : "";
    if (!spot || !target) return {};
    if (spot->stamp) return Answer::failure(EEXIST);
    if (is_closed(spot->path, call_.act == Act::make_link)) return Answer::failure(EROFS);
    const mode_t mode = call_.act == Act::make_link ? 0 : creation_mode(call_.values[0]);
    const int folder = spot->folder->get();
    const char* name = spot->name.c_str();
    return make({spot->step(Use::replace, call_.act == Act::make_folder)}, [&] {
      if (call_.act == Act::make_link) return Answer::like(::symlinkat(target->c_str(), folder, name));
      if (call_.act == Act::make_folder) return Answer::like(::mkdirat(folder, name, mode));
      return S_ISCHR(mode) || S_ISBLK(mode) ? Answer::failure(EPERM)
                                            : Answer::like(::mknodat(folder, name, mode, 0));
    });
  }

  Answer make_socket() {
    sockaddr_un address{};
    const auto size = std::min<std::size_t>(call_.values[2], sizeof address);
    if (!requester_.read(call_.values[1], {reinterpret_cast<char*>(&address), size}) ||
        address.sun_family != AF_UNIX || address.sun_path[0] == '\0')
      return {};
    const std::string given(address.sun_path, ::strnlen(address.sun_path, sizeof address.sun_path));
    const auto whole = requester_.absolute(AT_FDCWD, given);
    const auto spot = locate_name(whole);
    if (!spot) return {};
    if (spot->stamp) return Answer::failure(EADDRINUSE);
    if (is_closed(spot->path)) return Answer::failure(EROFS);
    const Descriptor socket = requester_.copy_of_descriptor(static_cast<int>(call_.values[0]));
    if (!socket) return Answer::failure();
    // bind() takes no folder, and follows links. With none on the way the socket gets the name that was
    // given, which its program may pass on.
    const bool direct =
        at_.own_umask && !contains(given, "..") && without_dots(whole.value_or("")) == spot->path;
    const std::string from =
        direct && !given.starts_with('/') ? requester_.absolute(AT_FDCWD, ".").value_or("/") : "/";
    const std::string name = direct ? given : concat(path_of(*spot->folder), '/', spot->name);
    if (name.size() >= sizeof address.sun_path) return Answer::failure(ENAMETOOLONG);
    address = {.sun_family = AF_UNIX};
    name.copy(address.sun_path, name.size());
    creation_mode(0);
    return make({{.path = spot->path, .makes_folder = true}}, [&] {
      if (direct && ::fchdir(open_exact(without_dots(from), O_PATH | O_DIRECTORY).get()) != 0)
        return Answer::failure();
      if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        return Answer::failure();
      at_.connector.note_file(*spot->folder, spot->name);
      return Answer::like(0);
    });
  }

  Answer make_hard_link() {
    const auto from = locate_file((call_.flags & AT_SYMLINK_FOLLOW) != 0);
    const auto to = locate_name(requester_.path_for(call_.second, 0));
    if (missing_ != 0 || (!from && !to)) return {};
    if (to && to->stamp) return Answer::failure(EEXIST);
    if (!from || !to || from->area != to->area) return across_areas();
    if (is_closed(from->path) || is_closed(to->path, from->is_link())) return Answer::failure(EROFS);
    if (from->stamp->links == 1) at_.own_links.emplace(from->stamp->device, from->stamp->identity);
    return make({{from->path, Use::touch}, {to->path, Use::replace, from->path}}, [&] {
      return Answer::like(
          ::linkat(from->folder->get(), from->name.c_str(), to->folder->get(), to->name.c_str(), 0));
    });
  }

  /// As between two mounts. The caller then copies and removes, which the gate sees.
  static Answer across_areas() { return Answer::failure(EXDEV); }

  Answer remove() {
    const auto spot = locate_name(requester_.path_for(call_.first, 0));
    if (!spot) return {};
    if (!spot->stamp) return Answer::failure(ENOENT);
    if (is_closed(spot->path)) return Answer::failure(EROFS);
    return make({spot->step(Use::replace)}, [&] {
      return Answer::like(::unlinkat(spot->folder->get(), spot->name.c_str(), static_cast<int>(call_.flags)));
    });
  }

  /// Adds the steps by which all at and below `from` comes to `to`. The result is 0, or why that may not be.
  int plan_move(const Spot& from, const Spot& to, Steps& departures, Steps& arrivals) const {
    if (std::ranges::any_of(at_.layout.areas,
                            [&](const Area& area) { return lies_in(area.path, from.path); }))
      return EBUSY;
    bool closed = false;
    const auto add = [&](const std::string& path, const Stamp& stamp) {
      std::string landing = rebased(path, from.path, to.path);
      closed = closed || is_closed(path) || is_closed(landing, stamp.type == FileType::link);
      departures.push_back({path, Use::move});
      arrivals.push_back({std::move(landing), Use::replace, path, stamp.is_folder()});
      return !closed;
    };
    // What cannot be listed may hold anything.
    if (add(from.path, *from.stamp) && from.is_folder() && !walk_tree(from.path, add)) return EACCES;
    return closed ? EROFS : 0;
  }

  Answer rename() {
    const auto from = locate_name(requester_.path_for(call_.first, 0));
    const auto to = locate_name(requester_.path_for(call_.second, 0));
    if (missing_ != 0 || (!from && !to)) return {};
    if (!from || !to || from->area != to->area) return across_areas();
    const bool exchanges = (call_.flags & RENAME_EXCHANGE) != 0;
    if (!from->stamp || (exchanges && !to->stamp)) return Answer::failure(ENOENT);
    if ((call_.flags & RENAME_NOREPLACE) != 0 && to->stamp) return Answer::failure(EEXIST);
    if ((call_.flags & RENAME_WHITEOUT) != 0) return Answer::failure(EPERM);
    if (!exchanges && to->is_folder() && from->is_folder() && !lies_in(to->path, from->path) &&
        !entries_of(to->path).value_or(Entries()).empty())
      return Answer::failure(ENOTEMPTY);
    Steps steps;
    Steps arrivals;
    int cause = plan_move(*from, *to, steps, arrivals);
    if (cause == 0 && exchanges) cause = plan_move(*to, *from, steps, arrivals);
    if (cause != 0) return Answer::failure(cause);
    // In an exchange, what is at an arrival's path moves too.
    for (Step& arrival : arrivals)
      steps.emplace_back(std::move(arrival)).use = exchanges ? Use::move : Use::replace;
    return make(std::move(steps), [&] {
      return Answer::like(::renameat2(from->folder->get(), from->name.c_str(), to->folder->get(),
                                      to->name.c_str(), call_.flags));
    });
  }

  Answer alter() {
    const auto spot = locate_file((call_.flags & AT_SYMLINK_NOFOLLOW) == 0);
    if (!spot) return {};
    if (is_closed(spot->path)) return Answer::failure(EROFS);
    const auto details = Details::read(call_, requester_);
    if (!details) return Answer::failure();
    // A mode is that of all a file's names too.
    const bool writes =
        call_.act == Act::truncate || (call_.act == Act::set_mode && has_unknown_names(*spot->stamp) &&
                                       (call_.values[0] & 07777) != spot->stamp->mode);
    const bool sets_attributes = call_.act == Act::set_attribute || call_.act == Act::remove_attribute;
    return make({{.path = spot->path,
                  .use = writes ? Use::write : Use::touch,
                  .sets_attributes = sets_attributes,
                  .folder = spot->folder->get()}},
                [&] {
                  return writes && !make_private(*spot)
                             ? Answer::failure()
                             : Answer::like(details->apply(*spot->folder, spot->name));
                });
  }

  Workplace& at_;
  const seccomp_notif& notice_;
  const SystemCall& call_;
  const Requester& requester_;
  const Terms& terms_;
  std::unique_lock<std::shared_mutex> moving_;
  std::shared_lock<std::shared_mutex> staying_;
  /// Why a path leads nowhere, if one does not.
  int missing_ = 0;
  std::optional<Obstacle> obstacle_;
};

}  // namespace

Attempted attempt_change(Workplace& workplace, const seccomp_notif& notice, const SystemCall& call,
                         const Requester& requester, const Terms& terms) {
  return Attempt(workplace, notice, call, requester, terms).run();
}

}  // namespace tenon::workspace
