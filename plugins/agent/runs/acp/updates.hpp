// A run's events as the updates of an editor's session. This does no I/O.
#pragma once

#include <filesystem>

#include "narration.hpp"

namespace tenon::acp {

/// ACP's diffs for a unified one: one for each hunk.
Json diffs_in(std::string_view diff, const std::filesystem::path& root);

/// What ACP wants to know of a call.
Json tool_call(std::string id, std::string_view name, const Json& input, const std::filesystem::path& root);

inline std::string call_id_in(const Json& event) {
  return concat(text_of(event, "runId"), ':', text_of(event, "call"));
}

class Updates {
 public:
  using Send = std::function<void(Json update)>;
  /// Gives the diff that a call would make, or "".
  using Preview = std::function<std::string(std::string_view name, const Json& input)>;

  /// Without `preview` the events are from the journal, and have no deltas.
  Updates(Send send, std::filesystem::path root, Preview preview = {});
  Updates(const Updates&) = delete;
  Updates& operator=(const Updates&) = delete;

  void take(const Json& event);
  void say(std::string_view text, const char* sort = "agent_message_chunk") const;

 private:
  void take_message(const Json& event);
  void start_call(const Json& event);
  void finish_call(const Json& event);
  void end_open_calls();

  Send send_;
  std::filesystem::path root_;
  Preview preview_;
  runs::Narration narration_;
  /// Of the calls that have started.
  std::map<std::string, Json> diffs_;
};

}  // namespace tenon::acp
