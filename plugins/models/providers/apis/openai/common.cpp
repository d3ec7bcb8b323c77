#include "apis/openai/common.hpp"

namespace tenon::providers {
namespace {

Json openai_embedding_request(const Asked<Embedding>& asked, std::span<const std::string> texts) {
  Json request{{"model", asked.id}, {"encoding_format", "float"}};
  for (const std::string& text : texts) request["input"].push_back(text.empty() ? " " : text);
  if (asked.wanted.dimensions) request["dimensions"] = *asked.wanted.dimensions;
  return request;
}

std::vector<Json> openai_vectors(const Json& response) {
  const auto items = items_of(member(response, "data"));
  std::vector<Json> vectors(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto index = count_of(items[i], "index").value_or(i);
    if (index < vectors.size()) vectors[index] = member(items[i], "embedding");
  }
  return vectors;
}

}  // namespace

constinit const EmbeddingApi openai_embeddings{
    .max_texts = 256,
    .url = [](const Asked<Embedding>& asked) { return url_beneath(asked.endpoint.base_url, "/embeddings"); },
    .request = openai_embedding_request,
    .vectors = openai_vectors};

bool is_openai(const Asked<Step>& asked) {
  return is_vendor(asked, {"openai", "openai-chat", "azure"}, {"api.openai.com", "openai.azure.com"});
}

bool is_deepseek(const Asked<Step>& asked) {
  return is_vendor(asked, {"deepseek"}, {"api.deepseek.com"});
}

bool openai_enforces(const Asked<Step>& asked, bool with_tools) {
  return is_openai(asked) || (!with_tools && !is_deepseek(asked));
}

Json openai_format(const Asked<Step>& asked) {
  const Json& given = *asked.wanted.output_schema;
  const Json schema = is_openai(asked) ? given : adapt_schema(given, Dialect::grammar);
  return {{"name", "answer"}, {"schema", schema}, {"strict", is_strict(schema)}};
}

std::string openai_cache_key(std::string_view key) {
  return plain_word(key, 64);
}

std::string openai_result_text(const Part& result) {
  const bool unmarked = result.error && !lower_case(result.text.substr(0, 5)).starts_with("error");
  return concat(unmarked ? "Error: " : "", result.text);
}

}  // namespace tenon::providers
