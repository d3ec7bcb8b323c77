#include "apis/decoders.hpp"

namespace tenon::providers {
namespace {

std::string joined_texts(const Json& blocks, std::string_view separator) {
  std::vector<std::string_view> texts;
  for (const Json& block : items_of(blocks))
    texts.push_back(text_of(block, "text", text_of(block, "refusal")));
  return join(texts, separator);
}

Json members_among(const Json& item, Words keys) {
  Json kept = Json::object();
  for (const auto key : keys) {
    if (const Json& value = member(item, key); !value.is_null()) kept[std::string(key)] = value;
  }
  return kept;
}

/// An item comes up to three times: in deltas, whole, and in the finished response. Servers leave out any
/// two.
class ResponsesDecoder : public Decoder {
 public:
  using Decoder::Decoder;

 private:
  struct Output {
    Json item;
    std::string streamed;
    bool done = false;
  };

  void read(std::string_view type, const Json& event) override {
    if (type == "response.output_text.delta" || type == "response.refusal.delta") {
      read_delta(event, "message", PartType::text);
    } else if (type == "response.reasoning_summary_text.delta" || type == "response.reasoning_text.delta") {
      read_delta(event, "reasoning", PartType::reasoning);
    } else if (type == "response.reasoning_summary_part.added") {
      if (!output_of(event).streamed.empty()) show(PartType::reasoning, "\n\n");
    } else if (type == "response.function_call_arguments.delta") {
      hold(text_of(event, "delta").size());
      output_of(event).streamed += text_of(event, "delta");
    } else if (type == "response.function_call_arguments.done") {
      if (const auto all = text_of(event, "arguments"); !all.empty()) output_of(event).streamed = all;
    } else if (type == "response.output_item.added" || type == "response.output_item.done") {
      // A server that numbers no items, or gives each the same number, still sends them one after another.
      if (type.ends_with("added") && !output_of(event).item.is_null()) places_.erase(index_of(event));
      Output& output = output_of(event);
      output.item = member(event, "item");
      output.done = type.ends_with("done");
    } else if (is_any(type, {"response.completed", "response.incomplete", "response.failed"})) {
      read_response(member(event, "response"), type.substr(type.find('.') + 1));
    } else if (event.contains("output")) {
      read_response(event, text_of(event, "status", "completed"));
    }
  }

  static std::uint64_t index_of(const Json& event) { return count_of(event, "output_index").value_or(0); }

  Output& output_of(const Json& event) {
    const auto [place, added] = places_.try_emplace(index_of(event), outputs_.size());
    return added ? outputs_.emplace_back() : outputs_[place->second];
  }

  void read_delta(const Json& event, const char* item_type, PartType type) {
    Output& output = output_of(event);
    if (output.item.is_null()) output.item["type"] = item_type;
    output.streamed += text_of(event, "delta");
    show(type, text_of(event, "delta"));
    streamed_ = true;
  }

  void read_response(const Json& response, std::string_view status) {
    close();
    const Json& counts = member(response, "usage");
    raise_to(usage().input, counts, "input_tokens");
    raise_to(usage().output, counts, "output_tokens");
    raise_to(usage().cache_read, member(counts, "input_tokens_details"), "cached_tokens");
    raise_to(usage().cache_write, member(counts, "input_tokens_details"), "cache_write_tokens");
    raise_to(usage().reasoning, member(counts, "output_tokens_details"), "reasoning_tokens");
    if (!member(response, "error").empty()) return give_up(failure_in_body(response, Fault::transient));
    if (status == "completed") status = text_of(response, "status", status);
    if (status == "incomplete") {
      const auto reason = text_of(member(response, "incomplete_details"), "reason");
      stop(reason == "content_filter" ? Stop::refusal : Stop::length);
    } else if (status == "completed") {
      stop(Stop::end);
    } else {
      return give_up(transient_failure(concat("the response ended as '", status, "'")));
    }
    const auto items = items_of(member(response, "output"));
    if (items.size() < outputs_.size() ||
        (items.size() == outputs_.size() && std::ranges::all_of(outputs_, &Output::done)))
      return;
    outputs_.clear();
    for (const Json& item : items) outputs_.push_back({item, "", true});
  }

  std::optional<Part> part_of(const Json& item) {
    const auto type = text_of(item, "type");
    const Json& content = member(item, "content");
    if (type == "function_call") {
      return Part{.type = PartType::call,
                  .text = arguments_text(member(item, "arguments")),
                  .id = std::string(text_of(item, "call_id", text_of(item, "id"))),
                  .name = std::string(text_of(item, "name")),
                  .native = members_among(item, {"id"})};
    }
    if (type == "message") {
      for (const Json& block : items_of(content)) {
        if (text_of(block, "type") == "refusal" && stopped()) stop(Stop::refusal);
      }
      return Part{.text = joined_texts(content, ""), .native = members_among(item, {"id", "phase"})};
    }
    if (type != "reasoning") return std::nullopt;
    Part part{PartType::reasoning, joined_texts(content.empty() ? member(item, "summary") : content, "\n\n")};
    // An id alone would name something that the server did not store.
    if (!text_of(item, "encrypted_content").empty() || !content.empty()) {
      Json kept = members_among(item, {"type", "id", "summary", "content", "encrypted_content"});
      kept.emplace("summary", Json::array());
      part.native = Json{{"item", std::move(kept)}};
    }
    return part;
  }

  void conclude() override {
    for (Output& output : outputs_) {
      auto part = part_of(output.item);
      if (!part) continue;
      if (!output.streamed.empty() && (!output.done || part->text.empty()))
        part->text = std::move(output.streamed);
      if (!streamed_ && part->type != PartType::call) show(part->type, part->text);
      parts().push_back(std::move(*part));
    }
  }

  std::vector<Output> outputs_;
  std::map<std::uint64_t, std::size_t> places_;
  bool streamed_ = false;
};

}  // namespace

std::unique_ptr<Decoder> responses_decoder(const Toolbox& /*toolbox*/, OnDelta on_delta) {
  return std::make_unique<ResponsesDecoder>(std::move(on_delta));
}

}  // namespace tenon::providers
