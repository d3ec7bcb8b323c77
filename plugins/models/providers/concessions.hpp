// What a step gives up when a server refuses it. No table of models could keep up, so the refusal decides.
#pragma once

#include <mutex>

#include "prompt/transcript.hpp"

namespace tenon::providers {

/// How a step is sent.
struct Terms {
  const Api* api = nullptr;
  std::optional<Effort> effort;
  bool with_schema = false;
  Omissions omitted;
  bool operator==(const Terms&) const = default;
};

/// The next terms to try, if the failure is one that other terms may avoid. Each call gives up something.
std::optional<Terms> concede(Terms terms, const Failure& failure, std::string_view prompt);

/// Each difference that the user should hear of.
std::vector<std::string> losses_between(const Terms& wanted, const Terms& agreed);

/// The terms that servers have accepted in place of those wanted, so that a process is refused only once.
/// Omissions belong to one conversation, whose transcript keeps them.
class Agreements {
 public:
  Terms for_step(const Api& api, const Asked<Step>& asked);
  void keep(const Api& api, const Asked<Step>& asked, Terms terms);

 private:
  std::mutex mutex_;
  std::map<std::string, Terms> known_;
};

}  // namespace tenon::providers
