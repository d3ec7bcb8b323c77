#include "apis/decoders.hpp"

namespace tenon::providers {
namespace {

class GeminiDecoder : public Decoder {
 public:
  using Decoder::Decoder;

 private:
  void read(std::string_view /*type*/, const Json& event) override {
    read_usage(member(event, "usageMetadata"));
    if (!text_of(member(event, "promptFeedback"), "blockReason").empty()) stop(Stop::refusal);
    for (const Json& candidate : items_of(member(event, "candidates"))) {
      for (const Json& block : items_of(member(member(candidate, "content"), "parts"))) read_block(block);
      read_stop(candidate);
    }
  }

  void read_block(const Json& block) {
    if (const Json& call = member(block, "functionCall"); call.is_object()) {
      const std::string id(text_of(call, "id"));
      parts().push_back({PartType::call, dump(member(call, "args")), id, std::string(text_of(call, "name"))});
      if (!id.empty()) parts().back().native = Json{{"id", id}};
    } else {
      const auto words = text_of(block, "text");
      const auto type = is_true(block, "thought") ? PartType::reasoning : PartType::text;
      // A signature ends its part. It may come alone, after the words that it signs.
      const bool open = !parts().empty() && native_of(parts().back(), "signature").is_null();
      if (!open || (parts().back().type != type && !words.empty())) parts().push_back({type});
      parts().back().text += words;
      show(type, words);
    }
    if (const auto signature = text_of(block, "thoughtSignature"); !signature.empty()) {
      auto& native = parts().back().native;
      (native ? *native : native.emplace())["signature"] = signature;
    }
  }

  void read_stop(const Json& candidate) {
    const auto reason = text_of(candidate, "finishReason");
    if (is_any(reason, {"", "FINISH_REASON_UNSPECIFIED"})) return;
    if (is_any(reason, {"MAX_TOKENS", "CONTINUATION"})) return stop(Stop::length);
    if (contains_any(reason, {"SAFETY", "RECITATION", "PROHIBITED", "BLOCKLIST", "SPII", "LANGUAGE", "ARMOR",
                              "ESCALATION"}))
      return stop(Stop::refusal);
    // Gateways have more words for STOP.
    if (!contains_any(reason,
                      {"MALFORMED", "UNEXPECTED", "TOO_MANY", "MISSING", "DISABLED", "OTHER", "ERROR"}))
      return stop(Stop::end);
    const auto why = text_of(candidate, "finishMessage");
    Failure failure =
        transient_failure(concat("the answer ended with ", reason, why.empty() ? "" : ": ", why));
    if (is_any(reason, {"MISSING_THOUGHT_SIGNATURE", "PUP_LIMITED_DISABLED"}))
      failure = {Fault::fatal, failure.message, "Start a new conversation, or name another model."};
    give_up(std::move(failure));
  }

  void read_usage(const Json& counts) {
    raise_to(usage().input, counts, "promptTokenCount");
    raise_to(usage().cache_read, counts, "cachedContentTokenCount");
    raise_to(usage().reasoning, counts, "thoughtsTokenCount");
    raise_to(visible_output_, counts, "candidatesTokenCount");
    usage().output = visible_output_ + usage().reasoning;
  }

  std::uint64_t visible_output_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> gemini_decoder(const Toolbox& /*toolbox*/, OnDelta on_delta) {
  return std::make_unique<GeminiDecoder>(std::move(on_delta));
}

}  // namespace tenon::providers
