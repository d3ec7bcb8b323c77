#include "concessions.hpp"

namespace tenon::providers {
namespace {

// `said` is a failure's message, in lower case.

/// Anthropic binds signed reasoning to the system prompt, the tools and the messages before it, which a
/// summary, a tool search and a thread's next run all change.
bool blames_signed_reasoning(std::string_view said) {
  return said.starts_with("http 400") &&
         ((contains(said, "signature") && contains_any(said, {"thinking", "thought"})) ||
          contains_any(said, {"encrypted content", "encrypted_content"}));
}

bool blames_effort(std::string_view said, Effort effort) {
  return contains_any(said, {"reasoning", "thinking", "effort", concat('\'', name_of(effort), '\'')});
}

/// llama.cpp refuses a picture with 500 and OpenRouter with 404. Some gateways say only that the request is
/// bad.
bool may_blame_pictures(std::string_view said, Fault fault) {
  if (fault == Fault::overflow || is_any(said.substr(0, 8), {"http 401", "http 402", "http 429"}))
    return false;
  return contains_any(said, {"image", "vision input", "multimodal", "multi-modal"}) ||
         (fault == Fault::fatal && is_any(said.substr(0, 8), {"http 400", "http 415", "http 422"}));
}

/// One bad picture should not hide the others: first the latest go, then the earlier ones, and then all.
bool omit_other_pictures(Omissions& omitted, const Pictures& present) {
  if ((omitted.earlier_pictures || !present.earlier) && (omitted.latest_pictures || !present.latest))
    return false;
  if (present.latest && !omitted.latest_pictures) {
    omitted.latest_pictures = true;
  } else {
    omitted.earlier_pictures = true;
    omitted.latest_pictures = false;
  }
  return true;
}

std::string key_of(const Api& api, const Asked<Step>& asked) {
  return dump({api.name, asked.provider, asked.id, asked.endpoint.base_url, encode(asked.wanted.reasoning),
               encode(asked.wanted.output_schema)});
}

}  // namespace

std::optional<Terms> concede(Terms terms, const Failure& failure, std::string_view prompt) {
  const std::string said = lower_case(failure.message);
  const bool refused = failure.fault == Fault::fatal;
  if (!terms.omitted.reasoning && blames_signed_reasoning(said)) {
    terms.omitted.reasoning = true;
  } else if (refused && terms.api == &chat_api && contains(said, "/v1/responses")) {
    terms.api = &responses_api;
  } else if (refused && terms.effort && blames_effort(said, *terms.effort)) {
    terms.effort = terms.effort == Effort::none ? std::optional(Effort::low) : std::nullopt;
  } else if (refused && terms.with_schema &&
             contains_any(said, {"response_format", "response format", "json_schema", "json mode",
                                 "output_config.format"})) {
    terms.with_schema = false;
  } else if (!may_blame_pictures(said, failure.fault) ||
             !omit_other_pictures(terms.omitted, pictures_in(prompt))) {
    return std::nullopt;
  }
  return terms;
}

std::vector<std::string> losses_between(const Terms& wanted, const Terms& agreed) {
  std::vector<std::string> losses;
  if (agreed.effort != wanted.effort) {
    losses.push_back(agreed.effort ? concat("with reasoning '", name_of(*agreed.effort), '\'')
                                   : "with the model's own level of reasoning");
  }
  if (agreed.omitted.earlier_pictures || agreed.omitted.latest_pictures)
    losses.emplace_back("without the refused pictures");
  return losses;
}

Terms Agreements::for_step(const Api& api, const Asked<Step>& asked) {
  const std::scoped_lock lock(mutex_);
  const auto found = known_.empty() ? known_.end() : known_.find(key_of(api, asked));
  if (found != known_.end()) return found->second;
  return {&api, asked.wanted.reasoning, asked.wanted.output_schema.has_value()};
}

void Agreements::keep(const Api& api, const Asked<Step>& asked, Terms terms) {
  constexpr std::size_t most_agreements = 256;
  terms.omitted = {};
  const std::scoped_lock lock(mutex_);
  if (known_.size() >= most_agreements) known_.clear();
  known_[key_of(api, asked)] = terms;
}

}  // namespace tenon::providers
