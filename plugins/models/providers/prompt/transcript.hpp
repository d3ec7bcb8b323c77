// A prompt in one API's words. It grows with the prompt, so a step translates only the new lines.
#pragma once

#include "apis/api.hpp"
#include "prompt/history.hpp"

namespace tenon::providers {

/// What a prompt is sent without, since the server has refused it.
struct Omissions {
  bool reasoning = false;
  /// Those before the model's last answer, and those since.
  bool earlier_pictures = false;
  bool latest_pictures = false;
  bool operator==(const Omissions&) const = default;
};

/// Where the messages since the model's last answer start, and which side of that has pictures.
struct Pictures {
  std::size_t latest_start = 0;
  bool earlier = false;
  bool latest = false;
};
Pictures pictures_in(std::string_view prompt);

class Transcript {
 public:
  Transcript(const Api& api, const Asked<Step>& asked);

  /// Whether `prompt` is for the same reader, and starts with all that this one holds.
  bool leads_to(const Api& api, const Asked<Step>& asked, std::string_view prompt) const;
  /// After an error it is of no further use.
  Result<> extend(const Asked<Step>& asked, std::string_view prompt);
  /// The prompt without some of what it has now. Later messages stay whole.
  static Result<Transcript> without(Omissions omitted, const Api& api, const Asked<Step>& asked,
                                    std::string_view prompt);

  std::string request_body(const Asked<Step>& asked) const;
  /// Gives the answer's calls the registry's names and inputs, and ids of their own.
  void receive(Message& answer) const;

  const Toolbox& toolbox() const { return toolbox_; }
  bool has_tools() const { return members_.contains("tools"); }
  std::size_t bytes() const { return source_.size() + preamble_bytes_ + turns_.size(); }

 private:
  Result<> translate(const Asked<Step>& asked, std::string_view prompt);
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
