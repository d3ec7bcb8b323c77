#include "catalog/readers.hpp"

#include <charconv>

#include "apis/api.hpp"
#include "common/replacing.hpp"
#include "tenon/support/url.hpp"

namespace tenon::providers {
namespace {

/// Some servers give 0 for a limit that they do not know.
std::optional<std::uint64_t> first_limit(const Json& object, Words keys) {
  for (const auto key : keys) {
    if (const auto count = count_of(object, key); count > 0U) return count;
  }
  return std::nullopt;
}

/// OpenRouter gives a token's price as a text, which is negative where it varies.
std::optional<double> price_of_a_million(const Json& pricing, std::string_view key) {
  const auto text = text_of(pricing, key);
  double price = -1;
  std::from_chars(text.begin(), text.end(), price);
  if (!(price >= 0 && price < 1)) return std::nullopt;
  return static_cast<double>(static_cast<std::uint64_t>(price * 1e12 + 0.25)) / 1e6;
}

/// In the words of OpenRouter, Groq, vLLM, Mistral, LiteLLM and llama.cpp.
Offered openai_model(const Json& entry) {
  const Json& pricing = member(entry, "pricing");
  Offered model{std::string(text_of(entry, "id")),
                first_limit(entry, {"context_length", "context_window", "max_model_len", "max_context_length",
                                    "max_input_tokens"}),
                first_limit(entry, {"max_completion_tokens", "max_output_tokens"}),
                price_of_a_million(pricing, "prompt"), price_of_a_million(pricing, "completion")};
  if (!model.context_tokens) model.context_tokens = first_limit(member(entry, "meta"), {"n_ctx"});
  if (!model.max_output_tokens)
    model.max_output_tokens = first_limit(member(entry, "top_provider"), {"max_completion_tokens"});
  return model;
}

/// A server that is run at home has its own API beside /v1.
std::string beside_version(std::string_view base_url, std::string_view path) {
  const std::string models = url_beneath(base_url, "/models");
  const auto at = models.rfind("/v1/models");
  if (at == std::string::npos) return url_beneath(base_url, path);
  return concat(models.substr(0, at), path, models.substr(at + std::string_view("/v1/models").size()));
}

/// Where such a server gives the contexts of the models that it has loaded. They are often far smaller than
/// what the models were trained for.
struct LoadedList {
  std::string_view path;
  std::string_view list_key;
  std::string_view id_key;
  std::string_view context_key;
};
constexpr LoadedList ollama_list{"/api/ps", "models", "name", "context_length"};
constexpr LoadedList lm_studio_list{"/api/v0/models", "data", "id", "loaded_context_length"};

void add_loaded_contexts(Catalog& catalog, const LoadedList& list, std::string_view base_url,
                         const Fetch& fetch) {
  const auto loaded = fetch(beside_version(base_url, list.path));
  if (!loaded) return;
  const auto entries = items_of(member(*loaded, list.list_key));
  for (Offered& model : catalog.models) {
    const auto found =
        std::ranges::find(entries, model.id, [&](const Json& it) { return text_of(it, list.id_key); });
    if (found != entries.end()) model.context_tokens = first_limit(*found, {list.context_key});
    model.unloaded = found == entries.end() || text_of(*found, "state") == "not-loaded";
  }
}

/// Ollama's IDs always have a tag, and their owner is a namespace of its registry.
bool is_ollamas(const Json& entry) {
  return contains(text_of(entry, "id"), ":") && entry.contains("owned_by");
}

void add_served_contexts(Catalog& catalog, const Json& first, std::string_view base_url, const Fetch& fetch) {
  const auto owner = text_of(first, "owned_by");
  if (owner == "organization_owner") return add_loaded_contexts(catalog, lm_studio_list, base_url, fetch);
  if (owner == "llamacpp" && catalog.models.size() == 1) {
    const Json properties = fetch(beside_version(base_url, "/props")).value_or(Json());
    catalog.models[0].context_tokens =
        first_limit(member(properties, "default_generation_settings"), {"n_ctx"});
  } else if (is_ollamas(first) && !contains(base_url, "api.openai.com")) {
    add_loaded_contexts(catalog, ollama_list, base_url, fetch);
  }
}

Catalog read_each(const Fetched& fetched, std::string_view list_key, Offered (*read)(const Json&)) {
  if (!fetched) return {.failure = fetched.error()};
  Catalog catalog;
  for (const Json& entry : items_of(fetched->contains(list_key) ? member(*fetched, list_key) : *fetched)) {
    if (Offered model = read(entry); !model.id.empty()) catalog.models.push_back(std::move(model));
  }
  return catalog;
}

}  // namespace

/// Only the request for one model knows its aliases.
Catalog anthropic_catalog(std::string_view base_url, std::string_view id, const Fetch& fetch) {
  const std::string path = id.empty() ? "/models?limit=1000" : "/models/" + url::encode(id);
  return read_each(
      fetch(url_beneath(base_url, path, "/v1")), id.empty() ? "data" : "", [](const Json& entry) {
        return Offered{std::string(text_of(entry, "id")), first_limit(entry, {"max_input_tokens"}),
                       first_limit(entry, {"max_tokens"})};
      });
}

Catalog gemini_catalog(std::string_view base_url, std::string_view id, const Fetch& fetch) {
  static constexpr std::string_view prefix = "models/";
  if (contains(base_url, "/publishers/"))
    return {.failure =
                Failure{Fault::fatal, "Vertex does not list its models here", "See its Model Garden."}};
  if (id.starts_with(prefix)) id.remove_prefix(prefix.size());
  const std::string path = id.empty() ? "/models?pageSize=1000" : "/models/" + url::encode(id);
  return read_each(
      fetch(url_beneath(base_url, path, "/v1beta")), id.empty() ? "models" : "", [](const Json& entry) {
        const auto name = text_of(entry, "name");
        return Offered{std::string(name.substr(name.starts_with(prefix) ? prefix.size() : 0)),
                       first_limit(entry, {"inputTokenLimit"}), first_limit(entry, {"outputTokenLimit"})};
      });
}

Catalog openai_catalog(std::string_view base_url, std::string_view id, const Fetch& fetch) {
  const std::string base = replace_all(base_url, "/chat/completions", "");
  const auto fetched = fetch(url_beneath(base, "/models"));
  Catalog catalog = read_each(fetched, "data", openai_model);
  const auto entries = fetched ? items_of(member(*fetched, "data")) : std::span<const Json>();
  if (!entries.empty() && !catalog.models.empty() && !catalog.models[0].context_tokens)
    add_served_contexts(catalog, entries[0], base, fetch);
  // With one model, llama.cpp answers to any name.
  if (id.empty() || (entries.size() == 1 && text_of(entries[0], "owned_by") == "llamacpp")) return catalog;
  std::erase_if(catalog.models,
                [&](const Offered& it) { return it.id != id && it.id != concat(id, ":latest"); });
  return catalog;
}

std::optional<std::uint64_t> ollamas_context(std::string_view base_url, std::string_view id,
                                             const Fetch& fetch) {
  Catalog catalog{{{.id = concat(id, contains(id, ":") ? "" : ":latest")}}};
  add_loaded_contexts(catalog, ollama_list, replace_all(base_url, "/chat/completions", ""), fetch);
  return catalog.models[0].context_tokens;
}

}  // namespace tenon::providers
