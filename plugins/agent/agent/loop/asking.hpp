// Answers the host's questions about one call: from what is stored, from a person, or by parking the run.
#pragma once

#include "loop/run.hpp"

namespace tenon::agent {

class Asker {
 public:
  enum class Manner : std::uint8_t {
    usual,
    undoable,  ///< An undo can take all of the call back.
    drafting,  ///< The call applies nothing, so it needs no approval itself.
    at_once,   ///< The run cannot wait for this call, so with nobody to ask it is refused.
  };

  /// `key` names the call within the run.
  Asker(Run& run, std::string key, Manner manner) : run_(run), key_(std::move(key)), manner_(manner) {}

  /// Makes the call. It gives no outcome where the run must wait, and then parked() says for what.
  std::optional<Result<Reply>> call(Request request);
  /// The journal's failure, where there was one, ends the run.
  Next parked() const;
  /// What people said with their approvals.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  Result<Decision> settle(Json asked, bool own);
  Result<Decision> decide_on(const Json& question, const Json& kinds, bool own);
  Result<Reply> relay_question(const Json& asked, bool own);
  Result<> ask_a_person(const Approval& approval);

  Run& run_;
  const std::string key_;
  const Manner manner_;
  std::optional<Approval> waits_for_;
  std::optional<Error> fault_;
  std::vector<std::string> notes_;
  /// It is a command that has made changes, so it could not start again.
  bool under_way_ = false;
};

}  // namespace tenon::agent
