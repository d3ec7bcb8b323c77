#include "prompt/transcripts.hpp"

namespace tenon::providers {

Result<Transcript> Transcripts::take(const Api& api, const Asked<Step>& asked, std::string_view prompt) {
  Transcript transcript(api, asked);
  {
    const std::scoped_lock lock(mutex_);
    auto best = idle_.end();
    for (auto it = idle_.begin(); it != idle_.end(); ++it) {
      if ((best == idle_.end() || it->bytes() > best->bytes()) && it->leads_to(api, asked, prompt)) best = it;
    }
    if (best != idle_.end()) {
      transcript = std::move(*best);
      idle_.erase(best);
    }
  }
  TENON_CHECK(transcript.extend(asked, prompt));
  return transcript;
}

void Transcripts::keep(Transcript transcript) {
  constexpr std::size_t most_transcripts = 64;
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  const std::scoped_lock lock(mutex_);
  idle_.push_front(std::move(transcript));
  std::size_t bytes = 0;
  for (const Transcript& kept : idle_) bytes += kept.bytes();
  while (idle_.size() > most_transcripts || (idle_.size() > 1 && bytes > most_bytes)) {
    bytes -= idle_.back().bytes();
    idle_.pop_back();
  }
}

}  // namespace tenon::providers
