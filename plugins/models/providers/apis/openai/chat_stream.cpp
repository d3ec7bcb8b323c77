#include "apis/decoders.hpp"
#include "apis/openai/call_assembly.hpp"
#include "apis/openai/think_tags.hpp"

namespace tenon::providers {
namespace {

/// OpenRouter streams a block of reasoning in pieces, and its signature holds only for the whole.
void merge_detail(Json& details, const Json& piece) {
  if (!piece.is_object()) return;
  const auto differs = [&](const char* key) {
    const Json& before = member(details.back(), key);
    return !before.is_null() && !member(piece, key).is_null() && before != member(piece, key);
  };
  if (details.empty() || piece.contains("data") || differs("type") || differs("index") || differs("id"))
    return details.push_back(piece);
  for (const auto& [key, value] : piece.items()) {
    Json& kept = details.back()[key];
    if (is_any(key, {"text", "summary"}) && kept.is_string() && value.is_string()) {
      kept.get_ref<std::string&>() += value.get_ref<const std::string&>();
    } else if (kept.is_null() || (!value.is_null() && value != Json(""))) {
      kept = value;
    }
  }
}

class ChatDecoder : public Decoder {
 public:
  ChatDecoder(const Toolbox& toolbox, OnDelta on_delta)
      : Decoder(std::move(on_delta)), calls_(toolbox), tags_([this](PartType type, std::string_view piece) {
          type == PartType::text ? add_text(piece) : add_reasoning("content", piece);
        }) {}

 private:
  void read(std::string_view /*type*/, const Json& event) override {
    if (text_of(event, "system_fingerprint") == "fp_ollama") note_ollama();
    read_usage(member(event, "usage"));
    read_usage(member(member(event, "x_groq"), "usage"));
    for (const Json& choice : items_of(member(event, "choices"))) {
      if (!member(choice, "error").empty()) return give_up(failure_in_body(choice, Fault::transient));
      read_usage(member(choice, "usage"));
      const Json& delta = member(choice, "delta");
      const Json& message = member(choice, "message");
      if (!delta.empty()) {
        read_delta(delta);
        streamed_ = !text_.empty() || !calls_.empty();
      } else if (message.is_object() && !streamed_) {
        // A whole message is its own end. After deltas it only repeats them.
        const bool whole = text_of(event, "object") != "chat.completion.chunk";
        read_delta(message, whole);
        if (whole) stop(Stop::end);
      }
      read_stop(lower_case(text_of(choice, "finish_reason")));
    }
  }

  void read_delta(const Json& delta, bool whole = false) {
    read_reasoning(delta);
    read_content(member(delta, "content"));
    if (const auto refusal = text_of(delta, "refusal"); !refusal.empty()) {
      refused_ = true;
      add_text(refusal);
    }
    if (const Json& extra = member(delta, "extra_content"); !extra.empty()) members_["extra_content"] = extra;
    std::uint64_t position = 0;
    for (const Json& call : items_of(member(delta, "tool_calls")))
      read_call(call, member(call, "function"), whole ? position++ : count_of(call, "index"));
    if (const Json& call = member(delta, "function_call");
        !call.empty() && member(delta, "tool_calls").empty())
      read_call(call, call, 0);
  }

  void read_call(const Json& call, const Json& function, std::optional<std::uint64_t> index) {
    if (!text_of(function, "name").empty() || !text_of(function, "arguments").empty()) go_on();
    const Json& id = member(call, "id");
    const std::string id_text = id.is_number() ? dump(id) : std::string(text_of(call, "id"));
    hold(text_of(function, "arguments").size());
    calls_.add({index, id_text, text_of(function, "name"), arguments_text(member(function, "arguments")),
                member(call, "extra_content")});
  }

  void read_reasoning(const Json& delta) {
    const auto details = items_of(member(delta, "reasoning_details"));
    for (const Json& piece : details) merge_detail(members_["reasoning_details"], piece);
    // Servers that fill several of these say the same in each.
    for (const char* field : {"reasoning_content", "reasoning", "reasoning_text"}) {
      if (const auto words = text_of(delta, field); !words.empty()) return add_reasoning(field, words);
    }
    blank_reasoning_ = blank_reasoning_ || member(delta, "reasoning_content").is_string();
    for (const Json& piece : details) add_reasoning("", text_of(piece, "text", text_of(piece, "summary")));
  }

  void read_content(const Json& content) {
    if (content.is_string()) tags_.feed(content.get_ref<const std::string&>());
    for (const Json& block : items_of(content)) {
      tags_.feed(text_of(block, "text"));
      add_reasoning("", text_of(block, "thinking"));
      for (const Json& thought : items_of(member(block, "thinking")))
        add_reasoning("", text_of(thought, "text"));
    }
  }

  void add_text(std::string_view words) {
    text_ += words;
    show(PartType::text, words);
  }

  void add_reasoning(std::string_view field, std::string_view words) {
    if (field_.empty()) field_ = field;
    reasoning_ += words;
    show(PartType::reasoning, words);
  }

  void read_stop(const std::string& reason) {
    if (is_any(reason, {"", "null"})) return;
    if (contains_any(reason, {"error", "abort", "insufficient_system_resource", "malformed"}))
      return give_up(transient_failure(concat("the server ended the answer with '", reason, "'")));
    if (is_any(reason, {"length", "max_tokens", "model_length"})) limited_ = true;
    if (contains_any(reason, {"content_filter", "safety", "refusal", "sensitive"})) refused_ = true;
    stop(is_any(reason, {"tool_calls", "function_call"}) ? Stop::calls : Stop::end);
  }

  void read_usage(const Json& counts) {
    if (!counts.is_object()) return;
    Usage& total = usage();
    const Json& input = member(counts, "prompt_tokens_details");
    raise_to(total.input, counts, "prompt_tokens");
    raise_to(total.output, counts, "completion_tokens");
    raise_to(total.cache_read, input, "cached_tokens");
    raise_to(total.cache_read, counts, "prompt_cache_hit_tokens");
    raise_to(total.cache_write, input, "cache_write_tokens");
    raise_to(total.reasoning, member(counts, "completion_tokens_details"), "reasoning_tokens");
    // Gemini and xAI count reasoning in the total alone.
    const auto all = count_of(counts, "total_tokens").value_or(0);
    if (total.input > 0 && all > total.input + total.output) total.output = all - total.input;
    if (const Json& cost = member(counts, "cost"); cost.is_number()) total.cost = cost.get<double>();
  }

  void conclude() override {
    tags_.flush();
    auto calls = calls_.finish();
    // Some servers give no reason at all. But a gateway also adds [DONE] to a stream that broke behind it.
    const auto unfinished = [](const Part& call) {
      return !trim(call.text).empty() && !parse_json(call.text);
    };
    if (!stopped() && closed() && (!text_.empty() || !calls.empty()) &&
        std::ranges::none_of(calls, unfinished))
      stop(Stop::end);
    if (stopped() && (limited_ || refused_)) stop(refused_ ? Stop::refusal : Stop::length);

    // A model in thinking mode wants the member back with its calls, even where it had no thought.
    if (blank_reasoning_ && reasoning_.empty() && !calls.empty()) members_["reasoning_content"] = "";
    if (!reasoning_.empty() || !members_.empty()) {
      parts().push_back({PartType::reasoning, std::move(reasoning_)});
      Json& native = parts().back().native.emplace(Json{{"field", field_}});
      if (!members_.empty()) native["members"] = std::move(members_);
    }
    parts().push_back({PartType::text, std::move(text_)});
    std::ranges::move(calls, std::back_inserter(parts()));
  }

  CallAssembly calls_;
  ThinkTags tags_;
  std::string text_;
  std::string reasoning_;
  std::string field_;
  Json members_;
  bool streamed_ = false;
  bool blank_reasoning_ = false;
  bool refused_ = false;
  bool limited_ = false;
};

}  // namespace

std::unique_ptr<Decoder> chat_decoder(const Toolbox& toolbox, OnDelta on_delta) {
  return std::make_unique<ChatDecoder>(toolbox, std::move(on_delta));
}

}  // namespace tenon::providers
