// One start or resume of a run: what the parts of the loop share.
#pragma once

#include <atomic>

#include "journal/journal.hpp"
#include "loop/toolbox.hpp"
#include "settings.hpp"

namespace tenon::agent {

/// Why the loop ends.
struct Ending {
  Status status = Status::completed;
  std::string reason;
  std::string hint;
  std::optional<std::string> approval;
  std::optional<std::string> approval_kind;
};

/// A part of the loop either lets it go on or ends it. An error ends it as failed.
using Next = Result<std::optional<Ending>>;
inline constexpr auto go_on = std::nullopt;

struct Run {
  /// It ends with a cancellation, an abort or the time limit.
  Call& call;
  Journal& journal;
  const Settings& settings;
  std::string thread;
  model::Facts model;
  workspace::Opened session;
  /// Its background processes outlast it.
  bool lasts_for_thread = false;

  // See equip().
  Toolbox toolbox{};
  std::vector<Profile> delegates{};
  std::vector<Profile> successors{};
  std::uint32_t equipped_after = 0;  ///< That many handoffs.

  /// One question at a time.
  std::mutex asking{};
  std::optional<Validation> validation{};
  std::optional<Json> output{};
  bool rolled_back = false;

  // See additions.hpp.
  std::mutex finishing{};
  std::vector<FinishedCall> finished{};
  std::optional<std::vector<Json>> note_writers{};
  std::uint32_t objections = 0;

  /// Not while calls run side by side.
  const Progress& progress() const { return journal.state().progress; }
  const Conversation& conversation() const { return journal.state().conversation; }

  /// Whether all that an undo can take back runs unasked.
  bool is_auto() const;

  /// For a call with the agent's rights, in the run's workspace session.
  CallOptions as_agent() const;

  /// Those that the agent may use. For `demanding`, see host::Kind.
  Result<std::vector<Json>> tools(std::optional<std::string> demanding) const {
    // A server's tools count as changing something.
    if (progress().task.mode != Mode::change && !demanding) demanding = "";
    return call.use(host::contributions, {"tool", true, std::move(demanding)}, as_agent());
  }

  /// Whether it has changed a file that is no build output.
  Result<bool> has_changed_a_source() const;
};

/// Lane, audience and run context, without a session.
CallOptions agent_options(const Assignment& assignment, const std::string& run, const std::string& thread,
                          bool untrusted);

}  // namespace tenon::agent

/// Returns from the enclosing function unless a Next says to go on.
#define TENON_GO_ON(...)                                                            \
  do {                                                                              \
    if (auto next_step = (__VA_ARGS__); !next_step || *next_step) return next_step; \
  } while (false)
