#include "apis/decoders.hpp"

namespace tenon::providers {
namespace {

class AnthropicDecoder : public Decoder {
 public:
  using Decoder::Decoder;

 private:
  void read(std::string_view type, const Json& event) override {
    const auto index = count_of(event, "index").value_or(0);
    if (type == "content_block_delta") {
      read_delta(index, member(event, "delta"));
    } else if (type == "content_block_start") {
      start_block(index, member(event, "content_block"));
    } else if (type == "message_delta") {
      read_usage(member(event, "usage"));
      read_stop(member(event, "delta"));
    } else if (type == "message_start") {
      read_message(member(event, "message"));
    } else if (type == "message") {
      read_message(event);
      read_stop(event);
    } else if (type == "message_stop") {
      close();
    }
  }

  void read_message(const Json& message) {
    read_usage(member(message, "usage"));
    std::uint64_t index = 0;
    for (const Json& block : items_of(member(message, "content"))) start_block(index++, block);
  }

  void start_block(std::uint64_t index, const Json& block) {
    const auto type = text_of(block, "type");
    Part part{PartType::reasoning};
    if (type == "text") {
      part = {PartType::text, std::string(text_of(block, "text"))};
    } else if (type == "thinking") {
      part.text = text_of(block, "thinking");
      part.native = Json{{"signature", text_of(block, "signature")}};
    } else if (type == "redacted_thinking") {
      part.native = Json{{"data", text_of(block, "data")}};
    } else if (type == "tool_use") {
      const Json& input = member(block, "input");
      part = {PartType::call, input.empty() ? "" : arguments_text(input), std::string(text_of(block, "id")),
              std::string(text_of(block, "name"))};
    } else {
      // The server's own tools are not the caller's to run, but a paused turn goes back with them.
      part.native = Json{{"block", block}};
    }
    if (part.type != PartType::call) show(part.type, part.text);
    blocks_[index] = {parts().size()};
    parts().push_back(std::move(part));
  }

  void read_delta(std::uint64_t index, const Json& delta) {
    if (!blocks_.contains(index) && delta.contains("text")) start_block(index, {{"type", "text"}});
    const auto found = blocks_.find(index);
    if (found == blocks_.end()) return;
    Part& part = parts()[found->second.part];
    if (part.type == PartType::call || is_servers_own(part)) {
      const auto fragment = text_of(delta, "partial_json");
      // Some gateways give the input at the block's start, and then stream it too.
      if (!fragment.empty() && !std::exchange(found->second.streamed, true)) part.text.clear();
      part.text += fragment;
      return;
    }
    const auto words = text_of(delta, part.type == PartType::text ? "text" : "thinking");
    part.text += words;
    show(part.type, words);
    if (const auto signature = text_of(delta, "signature"); !signature.empty() && part.native)
      (*part.native)["signature"] = concat(text_of(*part.native, "signature"), signature);
  }

  void read_stop(const Json& holder) {
    const auto reason = text_of(holder, "stop_reason");
    if (reason.empty()) return;
    if (reason == "schema_enforcement_failed")
      return give_up(transient_failure("the model's answer did not fit its schema"));
    if (reason == "model_context_window_exceeded") return give_up(failure_in_body(reason, Fault::overflow));
    if (reason == "pause_turn") pause();
    if (reason == "refusal" && !stopped()) explain_refusal(member(holder, "stop_details"));
    stop(reason == "max_tokens" ? Stop::length
         : reason == "refusal"  ? Stop::refusal
         : reason == "tool_use" ? Stop::calls
                                : Stop::end);
  }

  void explain_refusal(const Json& details) {
    const auto category = text_of(details, "category");
    const auto explanation = text_of(details, "explanation");
    if (category.empty() && explanation.empty()) return;
    const bool has_text = std::ranges::count(parts(), PartType::text, &Part::type) > 0;
    const std::string note =
        concat(has_text ? "\n\n" : "", "Refused", category.empty() ? "" : concat(" (", category, ')'),
               explanation.empty() ? "." : ": ", explanation);
    show(PartType::text, note);
    parts().push_back({PartType::text, note});
  }

  void read_usage(const Json& counts) {
    raise_to(fresh_input_, counts, "input_tokens");
    raise_to(usage().cache_read, counts, "cache_read_input_tokens");
    raise_to(usage().cache_write, counts, "cache_creation_input_tokens");
    raise_to(usage().output, counts, "output_tokens");
    raise_to(usage().reasoning, member(counts, "output_tokens_details"), "thinking_tokens");
    usage().input = fresh_input_ + usage().cache_read + usage().cache_write;
  }

  struct Block {
    std::size_t part = 0;
    bool streamed = false;
  };
  std::map<std::uint64_t, Block> blocks_;
  std::uint64_t fresh_input_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> anthropic_decoder(const Toolbox& /*toolbox*/, OnDelta on_delta) {
  return std::make_unique<AnthropicDecoder>(std::move(on_delta));
}

}  // namespace tenon::providers
