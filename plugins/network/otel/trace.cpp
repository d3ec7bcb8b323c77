#include "trace.hpp"

#include "tenon/contracts/checks.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/file.hpp"

namespace tenon::otel {
namespace {

std::string_view excerpt(std::string_view text) {
  return utf8_prefix(text, 16384);
}

Json text_message(const char* role, std::string_view text) {
  return {{"role", role}, {"parts", Json::array({{{"type", "text"}, {"content", excerpt(text)}}})}};
}

void add_usage(Json& attributes, const model::Usage& usage) {
  for (const auto& [name, count] : {std::pair{"input_tokens", usage.input},
                                    {"output_tokens", usage.output},
                                    {"cache_read.input_tokens", usage.cache_read},
                                    {"cache_creation.input_tokens", usage.cache_write},
                                    {"reasoning.output_tokens", usage.reasoning}}) {
    if (count != 0) attributes[concat("gen_ai.usage.", name)] = count;
  }
  if (usage.cost) attributes["tenon.usage.cost"] = *usage.cost;
}

const char* finish_reason(model::Stop stop) {
  return std::array{"stop", "tool_call", "length", "content_filter"}.at(static_cast<std::size_t>(stop));
}

Json model_attributes(const Json& first) {
  const auto name = text_of(first, "model");
  const auto provider = name.substr(0, name.find(':'));
  return {{"gen_ai.provider.name", provider == "gemini" ? "gcp.gemini" : provider},
          {"gen_ai.request.model", name.substr(name.find(':') + 1)},
          {"gen_ai.conversation.id", member(first, "threadId")}};
}

}  // namespace

Trace::Trace(const Configuration& configuration, const Json& first)
    : capture_content_(configuration.capture_content),
      model_(model_attributes(first)),
      root_{.name = "invoke_agent tenon",
            .start = member_as<std::int64_t>(first, "time"),
            .attributes = model_,
            .trace = configuration.trace.empty() ? random_token() + random_token() : configuration.trace,
            .id = random_token(),
            .parent = configuration.parent},
      last_event_(root_.start) {
  const Json& task = member(first, "task");
  root_.attributes.update({{"gen_ai.operation.name", "invoke_agent"},
                           {"gen_ai.agent.name", "tenon"},
                           {"tenon.run.id", member(first, "runId")},
                           {"tenon.run.mode", member(task, "mode")},
                           {"tenon.run.resumed", text_of(first, "type") == "runResumed"},
                           {"tenon.run.simulated", is_true(first, "simulated")}});
  if (capture_content_)
    root_.attributes["gen_ai.input.messages"] =
        dump(Json::array({text_message("user", text_of(task, "text"))}));
}

Span Trace::step(const Json& event, std::int64_t now) {
  const bool summary = text_of(event, "type") == "compacted";
  Span span{concat("chat ", text_of(model_, "gen_ai.request.model")),
            summary ? last_event_ : member_as<std::int64_t>(event, "began"), now, model_, true};
  span.attributes["gen_ai.operation.name"] = "chat";
  const auto usage = member_as<model::Usage>(event, "usage");
  add_usage(span.attributes, usage);
  usage_ += usage;
  if (summary) {
    span.attributes["tenon.step.compaction"] = true;
    return span;
  }
  const char* reason = finish_reason(member_as<model::Stop>(event, "stop"));
  span.attributes["gen_ai.response.finish_reasons"] = Json::array({reason});
  if (!capture_content_) return span;
  Json answer = text_message("assistant", member_as<model::Message>(event, "message").text());
  answer["finish_reason"] = reason;
  span.attributes["gen_ai.output.messages"] = dump(Json::array({std::move(answer)}));
  return span;
}

Span Trace::start_call(const Json& event, std::int64_t now) const {
  const auto name = utf8_prefix(text_of(event, "name"), 128);
  Span span{concat("execute_tool ", name),
            now,
            now,
            {{"gen_ai.operation.name", "execute_tool"},
             {"gen_ai.tool.name", name},
             {"gen_ai.tool.type", "function"}}};
  if (capture_content_ && event.contains("input"))
    span.attributes["gen_ai.tool.call.arguments"] = excerpt(dump(event["input"]));
  return span;
}

Span Trace::finish_call(const Json& event, std::int64_t now) {
  // A call that is refused outright was never started.
  auto started = calls_.extract(std::string(text_of(event, "call")));
  Span span = started ? std::move(started.mapped()) : start_call(event, now);
  span.end = now;
  const Json& parts = member(event, "parts");
  if (!parts.is_array() || parts.empty()) return span;
  span.attributes["gen_ai.tool.call.id"] = member(parts[0], "id");
  if (is_true(parts[0], "error")) span.attributes["error.type"] = "tool_error";
  if (capture_content_) span.attributes["gen_ai.tool.call.result"] = excerpt(text_of(parts[0], "text"));
  return span;
}

/// They ran one after the other, and the last has just ended.
std::vector<Span> Trace::checks(const Json& event, std::int64_t now) const {
  const Json phase{{"tenon.check.phase", member(event, "phase")}};
  std::vector<Span> spans;
  if (const Json& error = member(event, "error"); !error.is_null())
    spans.emplace_back(Span{"check", last_event_, now, phase}).attributes["error.type"] =
        member(error, "code");
  const auto report = member_as<checks::Report>(event, "report");
  for (const checks::Check& check : report.checks) now -= static_cast<std::int64_t>(check.duration_ms);
  for (const checks::Check& check : report.checks) {
    const auto start = std::exchange(now, now + static_cast<std::int64_t>(check.duration_ms));
    Json& attributes = spans.emplace_back(Span{"check", start, now, phase}).attributes;
    attributes.update({{"tenon.check.command", check.command},
                       {"tenon.check.status", name_of(check.status)},
                       {"process.exit.code", check.exit_status}});
    if (check.status == checks::Status::failed || check.status == checks::Status::timed_out)
      attributes["error.type"] = name_of(check.status);
  }
  return spans;
}

std::vector<Span> Trace::finish(const Json& event, std::int64_t now) {
  std::vector<Span> spans;
  for (auto& [key, span] : std::exchange(calls_, {})) {
    span.end = now;
    span.attributes["tenon.tool.unfinished"] = true;
    spans.push_back(std::move(span));
  }
  const auto status = text_of(event, "status");
  root_.end = now;
  root_.attributes["tenon.run.status"] = status;
  add_usage(root_.attributes, usage_);
  if (status != "completed" && status != "parked" && status != "cancelled")
    root_.attributes["error.type"] = status;
  // A step that fails leaves no event of its own.
  if (status == "failed" && capture_content_)
    root_.attributes["tenon.run.reason"] = excerpt(text_of(event, "reason"));
  return spans;
}

std::vector<Span> Trace::take(const Json& event) {
  const auto type = text_of(event, "type");
  const auto now = member_as<std::int64_t>(event, "time");
  std::vector<Span> spans;
  if (type == "compacted" || (type == "message" && text_of(event, "source") == "model"))
    spans.push_back(step(event, now));
  if (type == "callStarted") calls_[std::string(text_of(event, "call"))] = start_call(event, now);
  if (type == "callFinished") spans.push_back(finish_call(event, now));
  if (type == "checked") spans = checks(event, now);
  if (type == "runFinished") spans = finish(event, now);
  for (Span& span : spans) {
    span.trace = root_.trace;
    span.id = random_token();
    span.parent = root_.id;
  }
  if (type == "runFinished") spans.push_back(root_);
  last_event_ = now;
  return spans;
}

}  // namespace tenon::otel
