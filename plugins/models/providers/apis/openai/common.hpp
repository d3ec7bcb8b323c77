// What OpenAI's two APIs share.
#pragma once

#include "apis/api.hpp"

namespace tenon::providers {

extern const EmbeddingApi openai_embeddings;

bool is_openai(const Asked<Step>& asked);
bool is_deepseek(const Asked<Step>& asked);

/// Beside tools, Groq refuses a schema for the answer, and Ollama obeys it and so never makes a call. Nothing
/// shows the latter, so only OpenAI gets both. DeepSeek takes no schema at all.
bool openai_enforces(const Asked<Step>& asked, bool with_tools);

/// The members that describe the step's schema for the answer.
Json openai_format(const Asked<Step>& asked);

std::string openai_cache_key(std::string_view key);

/// Neither API has a flag for a result that is an error.
std::string openai_result_text(const Part& result);

}  // namespace tenon::providers
