// A prompt in one API's words. It grows with the prompt, so a step translates only the new lines.
#pragma once

#include "apis/api.hpp"
#include "prompt/history.hpp"

namespace tenon::providers {

class Transcript {
 public:
  Transcript(const Api& api, const Asked<Step>& asked);

  /// Whether `prompt` is for the same reader, and starts with all that this one holds.
  bool leads_to(const Api& api, const Asked<Step>& asked, std::string_view prompt) const;
  /// After an error it is of no further use.
  Result<> extend(const Asked<Step>& asked, std::string_view prompt);
  /// The prompt without the reasoning that it has now. That of later messages is kept.
  static Result<Transcript> without_reasoning(const Api& api, const Asked<Step>& asked,
                                              std::string_view prompt);

  std::string request_body(const Asked<Step>& asked) const;
  /// Gives the answer's calls the registry's names and inputs, and ids of their own.
  void receive(Message& answer) const;

  const Toolbox& toolbox() const { return toolbox_; }
  bool has_tools() const { return members_.contains("tools"); }
  std::size_t bytes() const { return source_.size() + preamble_bytes_ + turns_.size(); }

 private:
  void add_preamble(const Asked<Step>& asked, Preamble preamble);
  void add_message(const Asked<Step>& asked, Message message);
  void add_item(std::string_view item);

  const Api* api_;
  std::string reader_;
  std::string source_;
  Toolbox toolbox_;
  History history_;
  /// The text of each member, by its key.
  std::map<std::string, std::string> members_;
  std::size_t preamble_bytes_ = 0;
  /// The list's items, with commas between them.
  std::string turns_;
  /// The last turn and where it starts, since the next message may belong to it.
  std::optional<Message> last_;
  std::size_t last_start_ = 0;
  /// Where the two latest turns of the user end.
  std::array<std::size_t, 2> user_ends_{};
};

}  // namespace tenon::providers
