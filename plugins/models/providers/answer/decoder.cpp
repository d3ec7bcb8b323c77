#include "answer/decoder.hpp"

namespace tenon::providers {
namespace {

constexpr std::size_t most_answer_bytes = std::size_t{16} << 20;

bool is_error(std::string_view type, const Json& document) {
  if (type == "error" || text_of(document, "object") == "error") return true;
  const Json& error = member(document, "error");
  if (error.is_string()) return !text_of(document, "error").empty();
  return error.is_object() &&
         std::ranges::any_of(error, [](const Json& it) { return !it.is_null() && it != Json(""); });
}

/// Servers have several spellings for no arguments, and some encode them twice.
void settle_arguments(std::string& text) {
  const auto trimmed = trim(text);
  if (is_any(trimmed, {"", "null", "\"\""})) {
    text = "{}";
  } else if (trimmed.starts_with('"')) {
    const auto inner = parse_json(trimmed);
    if (inner && object_in(inner->get_ref<const std::string&>())) text = inner->get<std::string>();
  }
}

bool is_call(const Part& part) {
  return part.type == PartType::call;
}

}  // namespace

std::string arguments_text(const Json& arguments) {
  if (arguments.is_string()) return arguments.get<std::string>();
  return arguments.is_null() ? "" : dump(arguments);
}

Decoder::Decoder(OnDelta on_delta)
    : on_delta_(std::move(on_delta)),
      parser_([this](const sse::Event& event) { read_lines(event.name, event.data); },
              [this](std::string_view line) {
                // llama.cpp reports errors in a field of its own.
                if (line.starts_with("error:")) return read_lines("error", line.substr(6));
                if (trim(line).starts_with("data:")) return read_lines("message", trim(line).substr(5));
                (stray_ += line) += '\n';
              }) {}

void Decoder::feed(std::string_view bytes) {
  if (auto fed = parser_.feed(bytes); !fed) give_up({Fault::fatal, fed.error().message, fed.error().hint});
  std::size_t kept = shown_bytes_ + held_bytes_ + stray_.size();
  for (const Part& part : parts()) kept += is_call(part) || is_servers_own(part) ? part.text.size() : 0;
  if (kept > most_answer_bytes) {
    give_up({Fault::fatal, concat("the answer is larger than ", most_answer_bytes >> 20, " MiB"),
             "Set the model's maxOutputTokens."});
  }
}

void Decoder::show(PartType type, std::string_view delta) {
  if (delta.empty()) return;
  shown_bytes_ += delta.size();
  on_delta_(type, delta);
}

void Decoder::give_up(Failure failure) {
  if (!failed()) answer_.failure = std::move(failure);
}

void Decoder::read_document(std::string_view name, const Json& document) {
  for (const Json& event : items_of(document)) {
    if (failed()) return;
    const auto type = text_of(event, "type", name);
    if (name == "error" || is_error(type, event))
      return give_up(failure_in_body(event, shown_bytes_ > 0 ? Fault::transient : Fault::fatal));
    read_any_ = true;
    read(type, event);
  }
}

bool Decoder::read_text(std::string_view name, std::string_view text) {
  text = trim(text);
  if (closed_ || failed() || text.empty()) return true;
  if (text == "[DONE]") {
    read_lines("message", std::exchange(stray_, {}));
    return closed_ = true;
  }
  auto document = parse_json(text, "", {.duplicate_keys = true, .half_pairs = false});
  if (!document) document = parse_json(mender_.mend(text), "", {.duplicate_keys = true});
  if (!document || !document->is_structured()) return false;
  read_document(name, *document);
  return true;
}

void Decoder::read_lines(std::string_view name, std::string_view text) {
  if (read_text(name, text)) return;
  if (name == "error") return give_up(failure_in_body(trim(text), Fault::transient));
  // Without blank lines between them, several events arrive as one.
  const auto lines = split(text, '\n');
  for (const auto line : lines) {
    if (lines.size() > 1 && read_text(name, line)) continue;
    // Words that keep a connection alive hold nothing. A broken object may hold part of a file.
    if (trim(line).starts_with('{') && !stopped())
      give_up(transient_failure("the answer was cut or garbled"));
  }
}

void Decoder::settle_parts() {
  auto& all = parts();
  // A call that the limit cut before its arguments is not one without arguments.
  if (stop_ == Stop::length && !all.empty() && is_call(all.back()) && trim(all.back().text).empty())
    all.back().text = "{";
  std::erase_if(all, [&](const Part& part) {
    if (is_call(part)) return stop_ == Stop::refusal;
    return part.text.empty() && (part.type == PartType::text || !part.native);
  });
  for (Part& part : all) {
    if (!is_call(part)) continue;
    settle_arguments(part.text);
    if (part.name.value_or("").empty()) part.name = "unnamed";
  }
  const bool calls = std::ranges::any_of(all, is_call);
  if (stop_ == Stop::calls && !calls && trim(answer_.message.text()).empty())
    give_up(transient_failure("the model stopped for a tool call, but the server sent none"));
  answer_.stop = *stop_ == Stop::end || *stop_ == Stop::calls ? (calls ? Stop::calls : Stop::end) : *stop_;
}

Answer Decoder::finish() {
  // What is left may be too large to read.
  if (failed()) {
    parts().clear();
    return std::move(answer_);
  }
  parser_.flush();
  read_lines("message", std::string(stray_));
  if (!failed()) conclude();
  // A stream that is cut within its first word leaves a stray line too.
  const auto begins = [&](std::string_view field) { return field.starts_with(trim(stray_)); };
  if (!read_any_ && !begins("data") && !begins("event")) {
    give_up({Fault::fatal, concat("the answer is neither an event stream nor JSON: ", trim(stray_)),
             "Check the provider's baseUrl and api."});
  }
  if (!stopped()) give_up(transient_failure("the stream ended before the answer did"));
  if (!failed()) settle_parts();
  if (failed()) parts().clear();
  return std::move(answer_);
}

}  // namespace tenon::providers
