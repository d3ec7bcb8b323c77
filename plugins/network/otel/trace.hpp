// Turns the events of one start or resume of a run into spans, by the GenAI conventions. It does no I/O.
#pragma once

#include "configuration.hpp"
#include "span.hpp"
#include "tenon/contracts/model.hpp"

namespace tenon::otel {

class Trace {
 public:
  /// `first` is runStarted or runResumed.
  Trace(const Configuration& configuration, const Json& first);

  /// Gives the spans that the event ends.
  std::vector<Span> take(const Json& event);

 private:
  Span step(const Json& event, std::int64_t now);
  Span start_call(const Json& event, std::int64_t now) const;
  Span finish_call(const Json& event, std::int64_t now);
  std::vector<Span> checks(const Json& event, std::int64_t now) const;
  std::vector<Span> finish(const Json& event, std::int64_t now);

  bool capture_content_;
  /// The attributes that the run shares with its steps.
  Json model_;
  Span root_;
  std::int64_t last_event_;
  model::Usage usage_;
  std::map<std::string, Span, std::less<>> calls_;
};

}  // namespace tenon::otel
