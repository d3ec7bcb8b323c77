// The runs of programs, and their checkpoints.
#pragma once

#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/programs.hpp"
#include "tenon/support/lease.hpp"

namespace tenon::programs {

/// All that a resume needs. It keeps the program as it was, so an upgrade does not shift its checkpoints.
struct Setup {
  Program program;
  Json input;
  Caller caller;
  std::string root;
  /// A host::Offer, where its caller had one.
  std::optional<Json> offer;
  static constexpr auto fields = tenon::fields(field("program", &Setup::program),
                                               field("input", &Setup::input), field("caller", &Setup::caller),
                                               field("root", &Setup::root), field("offer", &Setup::offer));
};

struct Checkpoint {
  bool done = false;
  Json output;
  /// Of an agent, once it has begun.
  std::optional<std::string> run;
  /// The approval or the answer that it waits for.
  std::optional<Json> question;
  /// What a person has answered, by the words of the question.
  std::map<std::string, std::string> answers;

  bool wants_an_answer() const { return question && text_of(*question, "kind") == agent::question_kind; }

  static constexpr auto fields =
      tenon::fields(field("done", &Checkpoint::done), field("output", &Checkpoint::output),
                    field("runId", &Checkpoint::run), field("question", &Checkpoint::question),
                    field("answers", &Checkpoint::answers).defaulted());
};

/// By the step's name, a dot and the action's number.
using Checkpoints = std::map<std::string, Checkpoint>;

struct Stored {
  Outcome outcome;
  Setup setup;
};

inline constexpr db::Leases owners{"programs_owners"};

void add_tables(Module& module);

Result<> store_start(const db::Lease& lease, const std::string& id, const Setup& setup);
Result<> store_outcome(const db::Lease& lease, const Outcome& outcome);
/// Also releases the lease, so whoever sees the outcome can resume the run.
Result<> store_end(db::Lease& lease, const Outcome& outcome);
Result<> store_checkpoint(const db::Lease& lease, const std::string& id, const std::string& key,
                          const Checkpoint& checkpoint);

Result<Stored> find_run(const Call& call, const std::string& id);
/// This project's, newest first, and without their outputs.
Result<std::vector<Outcome>> list_runs(const Call& call, std::uint32_t limit);
Result<Checkpoints> read_checkpoints(const Call& call, const std::string& id);

}  // namespace tenon::programs
