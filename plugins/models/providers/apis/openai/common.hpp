// What OpenAI's two APIs share.
#pragma once

#include "apis/api.hpp"

namespace tenon::providers {

extern const EmbeddingApi openai_embeddings;

http::Headers bearer_headers(std::string_view key);

/// The members that describe a schema for the answer.
Json openai_format(const Json& schema);

std::string openai_cache_key(std::string_view key);

/// Neither API has a flag for a result that is an error.
std::string openai_result_text(const Part& result);

}  // namespace tenon::providers
