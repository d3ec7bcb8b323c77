// Each API's list of models, with the limits and prices that its servers give. They do no I/O of their own.
#pragma once

#include "lenient.hpp"
#include "tenon/contracts/model_catalog.hpp"

namespace tenon::providers {

using Fetched = tl::expected<Json, Failure>;
/// Makes a GET request. Each URL is on the provider's own host.
using Fetch = std::function<Fetched(const std::string& url)>;

/// An empty `id` asks for all models.
using ReadCatalog = Catalog(std::string_view base_url, std::string_view id, const Fetch& fetch);

ReadCatalog anthropic_catalog;
ReadCatalog gemini_catalog;
ReadCatalog openai_catalog;

/// Of a model that Ollama has loaded.
std::optional<std::uint64_t> ollamas_context(std::string_view base_url, std::string_view id,
                                             const Fetch& fetch);

}  // namespace tenon::providers
