// Puts messages, whoever wrote them, into the order that every API accepts.
#pragma once

#include <unordered_set>

#include "prompt/toolbox.hpp"

namespace tenon::providers {

/// Its results depend only on the messages so far, so a prompt's start is the same at each step.
class History {
 public:
  History() = default;
  /// `model` is the PROVIDER:ID that will read it.
  explicit History(std::string model) : model_(std::move(model)) {}

  /// While this is off, the reader's own messages are taken like another model's, without their reasoning.
  void keep_reasoning(bool wanted) { keeps_reasoning_ = wanted; }
  /// While this is off, each picture becomes a note that the model could not be shown it.
  void keep_pictures(bool wanted) { keeps_pictures_ = wanted; }

  /// Afterwards no text is blank, `native` and reasoning are the reader's own, ids are unique, names are the
  /// API's, and each call has a JSON object. An assistant's message may be left with no parts.
  void admit(Message& message, const Toolbox& toolbox);

  /// Gives a new answer's calls ids that neither the history nor the answer has elsewhere.
  void identify(Message& answer) const;

 private:
  std::string unique_id(std::string wanted, const std::vector<Part>& parts, const Part& call) const;
  void admit_call(Part& call, bool own, const Toolbox& toolbox);
  void admit_results(Message& message, const Toolbox& toolbox);

  struct Awaited {
    std::string id;
    Part call;
  };

  std::string model_;
  bool keeps_reasoning_ = true;
  bool keeps_pictures_ = true;
  std::unordered_set<std::string> ids_;
  std::vector<Awaited> awaited_;
};

}  // namespace tenon::providers
