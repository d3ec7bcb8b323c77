#include "change/rehearsal.hpp"

#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

/// What will be at a path.
struct Foreseen {
  std::optional<FileType> type;
  std::string origin;  ///< Where it is on the disk now, unless an operation makes it.
  std::string_view content;
};

/// The disk as the operations so far would leave it.
class Forecast {
 public:
  explicit Forecast(const Overlay& files) : files_(files) {}

  bool touches(const std::string& real) const { return nearest(real) != planned_.end(); }

  Foreseen at(const std::string& real) const {
    const auto found = nearest(real);
    if (found != planned_.end() && found->first == real) return found->second;
    if (found != planned_.end() && found->second.origin.empty()) return {};
    const std::string origin =
        found == planned_.end() ? real : rebased(real, found->first, found->second.origin);
    const auto stamp = files_.stamp(origin);
    return stamp ? Foreseen{stamp->type, origin} : Foreseen{};
  }

  bool is_empty(const std::string& real) const {
    const auto entries = files_.entries(at(real).origin).value_or(Entries());
    return std::ranges::none_of(
               entries,
               [&](const auto& entry) { return at(child_of(real, entry.first)).type.has_value(); }) &&
           std::ranges::none_of(all_below(planned_, real),
                                [](const auto& entry) { return entry.second.type.has_value(); });
  }

  void set(const std::string& real, Foreseen foreseen) {
    const auto inside = all_below(planned_, real);
    planned_.erase(inside.begin(), inside.end());
    planned_[real] = std::move(foreseen);
  }

  void move(const std::string& from, const std::string& to) {
    set(to, at(from));
    for (const auto& [path, foreseen] :
         Planned(all_below(planned_, from).begin(), all_below(planned_, from).end())) {
      planned_[rebased(path, from, to)] = foreseen;
    }
    set(from, {});
  }

  /// The paths below `real` that earlier operations make.
  std::vector<std::string> made_below(const std::string& real) const {
    std::vector<std::string> made;
    for (const auto& [path, foreseen] : all_below(planned_, real)) {
      if (foreseen.type) made.push_back(path);
    }
    return made;
  }

 private:
  using Planned = std::map<std::string, Foreseen, std::less<>>;

  Planned::const_iterator nearest(std::string_view real) const {
    for (; real.size() > 1; real = parent_of(real)) {
      if (const auto found = planned_.find(real); found != planned_.end()) return found;
    }
    return planned_.end();
  }

  const Overlay& files_;
  Planned planned_;
};

/// A rename would replace it all the same. Root is held to the bits too, as it is in the sandbox.
bool is_write_protected(const Overlay& files, const std::string& real) {
  const auto stamp = files.stamp(real);
  return stamp && stamp->type == FileType::file &&
         ((stamp->mode & 0222U) == 0 ||
          (files.find(real) == nullptr && ::access(real.c_str(), W_OK) != 0 && errno == EACCES));
}

class Rehearsal {
 public:
  Rehearsal(View& view, const Owners& unlock) : view_(view), unlock_(unlock), forecast_(view.files()) {}

  Result<Checked> check(const Operation& operation, std::string_view content) {
    const Action action = operation.action;
    if (action == Action::prune) return check_pruning(operation);
    TENON_TRY(path, admit(operation.path, action == Action::write || action == Action::mode));
    const Foreseen present = forecast_.at(path.real());
    if (operation.expect) TENON_CHECK(check_version(path, present, *operation.expect));
    Checked checked{&operation, path, std::nullopt, content, present.type ? Effect::changed : Effect::added};
    if (action == Action::write || action == Action::link) {
      TENON_CHECK(check_creation(checked, present));
    } else if (!present.type) {
      return fail(Code::not_found, concat(path.shown(), " does not exist"), "Check the path.");
    } else if (action == Action::remove) {
      TENON_CHECK(check_removal(checked, present));
    } else if (action == Action::move) {
      TENON_CHECK(check_move(checked, present));
    } else if (!operation.mode && !operation.executable) {
      return fail(Code::validation, concat("no mode is given for ", path.shown()),
                  "Give mode or executable.");
    }
    return checked;
  }

 private:
  Result<JailedPath> admit(std::string_view typed, bool follow) {
    return view_.admit(
        typed, {true, follow, unlock_, [&](const std::string& real) { return forecast_.touches(real); }});
  }

  Result<Checked> check_pruning(const Operation& operation) {
    TENON_TRY(path, view_.admit(operation.path, {.follow = false}));
    Checked checked{&operation, path};
    const Foreseen present = forecast_.at(path.real());
    checked.spared = present.type != FileType::folder || !forecast_.is_empty(path.real()) ||
                     !admit(operation.path, false) || !check_removal(checked, present);
    return checked;
  }

  Result<> check_version(const JailedPath& path, const Foreseen& present, std::string_view expected) const {
    std::string version = present.type ? digest(present.content) : std::string(absent_version);
    if (present.type == FileType::file && !present.origin.empty() && expected != absent_version) {
      TENON_TRY(content, view_.files().content(present.origin, path.shown()));
      version = digest(content);
    }
    if (version == expected) return {};
    if (expected == absent_version)
      return fail(Code::conflict, concat(path.shown(), " already exists"),
                  "Change that file, or choose another name.");
    return fail(Code::conflict, concat(path.shown(), " has changed since it was read"), "Read it again.");
  }

  Result<> make_parents(const JailedPath& path) {
    for (const auto& step : steps_to(parent_of(path.real()), "/")) {
      const auto type = forecast_.at(step).type;
      if (!type) forecast_.set(step, {FileType::folder});
      if (!type || type == FileType::folder) continue;
      const std::string obstacle =
          path.path().substr(0, path.path().size() - (path.real().size() - step.size()));
      return fail(
          Code::conflict,
          concat("cannot create ", path.shown(), ": ", view_.layout().shown(obstacle), " is not a folder"),
          "Choose another path, or move that file away first.");
    }
    return {};
  }

  Result<> check_creation(Checked& checked, const Foreseen& present) {
    const Operation& operation = *checked.operation;
    if (present.type == FileType::folder || operation.path.ends_with('/'))
      return fail(system_error("write", checked.path.shown(), EISDIR));
    if (present.type == FileType::other)
      return fail(Code::validation, concat(checked.path.shown(), " is not a regular file"), "Name a file.");
    if (operation.action == Action::link) {
      if (operation.to.empty() || operation.to.find('\0') != std::string::npos) {
        return fail(Code::validation, concat("the link ", checked.path.shown(), " has no usable target"),
                    "Give it in `to`.");
      }
      TENON_CHECK(check_link_place(checked.path));
    }
    if (operation.action == Action::write && !present.origin.empty() &&
        is_write_protected(view_.files(), present.origin)) {
      return fail(Code::read_only, concat(checked.path.shown(), " is read-only by its permissions"),
                  "If it is meant to change, run chmod u+w on it first.");
    }
    TENON_CHECK(make_parents(checked.path));
    checked.independent = operation.action == Action::write && !forecast_.touches(checked.path.real());
    forecast_.set(checked.path.real(),
                  {operation.action == Action::link ? FileType::link : FileType::file, "", checked.content});
    return {};
  }

  Result<> check_link_place(const JailedPath& path) const {
    const Ruling* ruling = forbidding_link(view_.rules(), path.path());
    if (ruling == nullptr) return {};
    return fail(Code::read_only, link_refusal(path.shown(), *ruling), ruling->hint);
  }

  /// `places` are where it is, and where it goes if it is moved.
  Result<> check_departure(const JailedPath& path, const Foreseen& present,
                           const std::vector<std::string>& places) const {
    if (std::ranges::any_of(view_.areas(),
                            [&](const Area& area) { return lies_in(area.path, path.path()); })) {
      return fail(Code::forbidden, concat(path.shown(), " is, or holds, a fixed part of the workspace"),
                  "Name something inside it.");
    }
    if (present.type != FileType::folder || present.origin.empty()) return {};
    return view_.admit_contents(present.origin, places, unlock_);
  }

  Result<> check_removal(Checked& checked, const Foreseen& present) {
    TENON_CHECK(check_departure(checked.path, present, {checked.path.path()}));
    if (present.type == FileType::folder && !checked.operation->recursive &&
        !forecast_.is_empty(checked.path.real())) {
      return fail(Code::conflict, concat("the folder ", checked.path.shown(), " is not empty"),
                  "Set recursive to delete all that it holds.");
    }
    checked.effect = Effect::deleted;
    forecast_.set(checked.path.real(), {});
    return {};
  }

  Result<> check_move(Checked& checked, const Foreseen& present) {
    const JailedPath& from = checked.path;
    TENON_TRY(to, admit(checked.operation->to, false));
    TENON_CHECK(check_departure(from, present, {from.path(), to.path()}));
    const auto occupant = forecast_.at(to.real()).type;
    if (lies_in(to.real(), from.real()))
      return fail(Code::conflict, concat("cannot move ", from.shown(), " into itself"),
                  "Choose another place.");
    if (occupant && (!checked.operation->overwrite || occupant == FileType::folder)) {
      return fail(Code::conflict, concat("cannot move ", from.shown(), ": ", to.shown(), " already exists"),
                  "Remove it, or choose another name.");
    }
    if (present.type == FileType::link) TENON_CHECK(check_link_place(to));
    if (occupant && present.type == FileType::link) {
      const auto target = admit(checked.operation->path, true);
      const auto replaced = admit(checked.operation->to, true);
      if (target && replaced && target->real() == replaced->real()) {
        return fail(
            Code::conflict,
            concat("cannot move ", from.shown(), " onto ", to.shown(), ": both lead to the same file"),
            concat("Delete the link ", from.shown(), " instead."));
      }
    }
    for (const auto& made : forecast_.made_below(from.real())) {
      const std::string landing = rebased(made, from.real(), to.path());
      const Foreseen moved = forecast_.at(made);
      TENON_CHECK(admit(landing, false));
      if (moved.type == FileType::folder && !moved.origin.empty())
        TENON_CHECK(view_.admit_contents(moved.origin, {landing}, unlock_));
    }
    TENON_CHECK(make_parents(to));
    forecast_.move(from.real(), to.real());
    checked.effect = occupant ? Effect::changed : Effect::added;
    checked.to = to;
    return {};
  }

  View& view_;
  const Owners& unlock_;
  Forecast forecast_;
};

}  // namespace

Result<std::vector<Checked>> rehearse(View& view, const Change& wanted, std::string_view bytes) {
  const auto mismatch = [] {
    return fail(Code::validation, "the sizes of the writes do not add up to the payload's bytes",
                "Send the contents one after the other.");
  };
  Rehearsal rehearsal(view, wanted.unlock);
  std::vector<Checked> operations;
  for (const Operation& operation : wanted.operations) {
    if (operation.size > bytes.size()) return mismatch();
    TENON_TRY(checked, rehearsal.check(operation, bytes.substr(0, operation.size)));
    bytes.remove_prefix(operation.size);
    operations.push_back(std::move(checked));
  }
  if (!bytes.empty()) return mismatch();
  return operations;
}

}  // namespace tenon::workspace
