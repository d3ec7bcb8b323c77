// Texts to vectors, in as many requests as the API's limits ask for.

#include "embed.hpp"

#include "transport/connection.hpp"

namespace tenon::providers {
namespace {

/// OpenAI takes 300,000 tokens a request, and a token has at least one byte.
constexpr std::size_t most_batch_bytes = 300'000;

std::span<const std::string> next_batch(std::span<const std::string> texts, std::size_t most) {
  std::size_t count = 1;
  for (std::size_t bytes = texts[0].size(); count < std::min(texts.size(), most); ++count) {
    bytes += texts[count].size();
    if (bytes > most_batch_bytes) break;
  }
  return texts.first(count);
}

std::optional<Failure> read_vectors(const EmbeddingApi& api, std::string_view body, std::size_t count,
                                    Vectors& found) {
  auto response = parse_json(body);
  if (!response) return transient_failure("the answer was cut or garbled");
  if (!member(*response, "error").is_null()) return failure_in_body(*response, Fault::fatal);
  found.usage.input += count_of(member(*response, "usage"), "prompt_tokens").value_or(0) +
                       count_of(member(*response, "usageMetadata"), "promptTokenCount").value_or(0);
  auto vectors = decode<std::vector<std::vector<double>>>(api.vectors(*response));
  if (!vectors || vectors->size() != count || has(*vectors, std::vector<double>())) {
    return Failure{Fault::fatal, concat("the answer does not hold a vector for each of ", count, " texts"),
                   "Name a model that makes embeddings."};
  }
  std::ranges::move(*vectors, std::back_inserter(found.vectors));
  return std::nullopt;
}

Result<Vectors> attempt_embedding(const Api& api, const Asked<Embedding>& asked, Call& call) {
  const Connection connection(call, api, asked.provider, asked.endpoint);
  const EmbeddingApi& embeddings = *api.embeddings;
  Vectors found{.failure = connection.unusable()};
  for (std::span<const std::string> rest = asked.wanted.texts; !rest.empty() && !found.failure;) {
    const auto batch = next_batch(rest, embeddings.max_texts);
    rest = rest.subspan(batch.size());
    std::string body;
    TENON_TRY(broken, connection.post(call, embeddings.url(asked), dump(embeddings.request(asked, batch)),
                                      [&](std::string_view bytes) {
                                        body += bytes;
                                        return Appetite::more;
                                      }));
    found.failure = broken ? broken : read_vectors(embeddings, body, batch.size(), found);
  }
  if (found.failure) return Vectors{.failure = connection.presentable(*found.failure)};
  return found;
}

}  // namespace

void add_embedder(Module& module, const Api& api) {
  module.contribute(
      std::string(embedder_kind), std::string(api.name),
      [&api](const Asked<Embedding>& asked, Call& call) { return attempt_embedding(api, asked, call); });
}

}  // namespace tenon::providers
