// The transcripts of the latest conversations, between their steps.
#pragma once

#include <list>
#include <mutex>

#include "prompt/transcript.hpp"

namespace tenon::providers {

/// A step takes one out and puts it back, so runs at the same time never share one.
class Transcripts {
 public:
  /// The transcript of `prompt`, made from the longest one that leads to it.
  Result<Transcript> take(const Api& api, const Asked<Step>& asked, std::string_view prompt);
  void keep(Transcript transcript);

 private:
  std::mutex mutex_;
  std::list<Transcript> idle_;  // The latest comes first.
};

}  // namespace tenon::providers
