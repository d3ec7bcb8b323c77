// Puts a run's questions to the person at the editor.
#pragma once

#include <condition_variable>

#include "acp/wire.hpp"
#include "tenon/contracts/agent.hpp"

namespace tenon::acp {

/// Any thread may use it. The id of each of its requests is the session's, a colon and a number.
class Editor {
 public:
  Editor(Wire& wire, std::string session, std::filesystem::path root)
      : wire_(wire), session_(std::move(session)), root_(std::move(root)) {}

  void take_capabilities(const Json& capabilities) {
    has_forms_ = member(member(capabilities, "elicitation"), "form").is_object();
  }
  void take_answer(const rpc::Message& message);
  void note_call(std::string approval, std::string call);
  /// As for Request::on_question.
  std::optional<Result<Reply>> ask(const Json& question);
  /// Until the next turn, no question waits for its answer.
  void give_up();
  void begin_turn();

 private:
  Result<Json> request(std::string_view method, Json params);
  Result<Json> ask_permission(const agent::Approval& approval);
  Result<Json> ask_forms(const Json& needs);

  Wire& wire_;
  const std::string session_;
  const std::filesystem::path root_;
  std::atomic<bool> has_forms_ = false;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::map<std::string, std::optional<rpc::Outcome>> open_;
  std::map<std::string, std::string> calls_;
  std::uint64_t count_ = 0;
  bool has_given_up_ = false;
};

}  // namespace tenon::acp
