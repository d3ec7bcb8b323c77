#include "listener.hpp"

#include "exporter.hpp"
#include "tenon/contracts/agent.hpp"
#include "trace.hpp"

namespace tenon::otel {
namespace {

class Tracer {
 public:
  Tracer(Link link, Configuration configuration)
      : configuration_(std::move(configuration)), exporter_(link, configuration_) {}

  void take(const Json& event) {
    exporter_.add(spans_ended_by(event));
    if (text_of(event, "type") == "runFinished") exporter_.flush();
  }

 private:
  std::vector<Span> spans_ended_by(const Json& event) {
    const std::string run(text_of(event, "runId"));
    const auto type = text_of(event, "type");
    const std::scoped_lock lock(mutex_);
    if (type == "runStarted" || type == "runResumed")
      traces_.insert_or_assign(run, Trace(configuration_, event));
    const auto trace = traces_.find(run);
    if (trace == traces_.end()) return {};
    auto spans = trace->second.take(event);
    if (type == "runFinished") traces_.erase(trace);
    return spans;
  }

  Configuration configuration_;
  std::mutex mutex_;
  std::map<std::string, Trace> traces_;
  Exporter exporter_;
};

Result<> trace_event(const Json& event, Call& call) {
  call.state<Tracer>().take(event);
  return {};
}

}  // namespace

void add_listener(Module& module) {
  module.dynamic([](Instance& instance, Module& more) -> Result<> {
    auto configuration = configure(instance);
    if (!configuration) return {};
    instance.emplace<Tracer>(instance, std::move(*configuration));
    more.contribute(std::string(agent::listener_kind), "traces", trace_event);
    return {};
  });
}

}  // namespace tenon::otel
