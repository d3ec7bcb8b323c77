#include "contexts.hpp"

#include "tenon/support/clock.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon::model {
namespace {

constexpr std::uint64_t least_context_tokens = 256;

std::string key_of(const Resolved& model) {
  return concat(fnv1a(concat(model.endpoint.api, '\n', model.endpoint.base_url, '\n', model.id)));
}

std::filesystem::path file_for(const Call& call, const std::string& key) {
  return call.instance().cache_folder() / "contexts" / (key + ".json");
}

/// A server without TLS is the user's own, and its next start may bring another size.
std::chrono::milliseconds lifetime_of(const Resolved& model, const Catalog& catalog) {
  using namespace std::chrono_literals;
  if (!catalog.models.empty() && catalog.models[0].unloaded) return 0ms;
  if (model.endpoint.base_url.starts_with("http://")) return 5min;
  return catalog.failure ? 1h : 24h;
}

}  // namespace

Result<Catalog> catalog_of(const Call& call, const Resolved& model, const std::string& id,
                           Patience patience) {
  auto catalog = call.call<Catalog>(catalog_kind, model.endpoint.api,
                                    Asked<Patience>{model.provider, id, model.endpoint, patience},
                                    {.module = model.module});
  if (catalog || catalog.error().code != Code::not_found) return catalog;
  return Catalog{.failure = Failure{Fault::fatal,
                                    concat("the API '", model.endpoint.api, "' does not list its models"),
                                    "See the vendor's documentation for their IDs."}};
}

Contexts::Entry Contexts::entry_of(const Call& call, const Resolved& model) {
  constexpr std::size_t most_entries = 256;
  const std::string key = key_of(model);
  const std::scoped_lock lock(mutex_);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  if (known_.size() >= most_entries) known_.clear();
  const std::string text = read_file(file_for(call, key)).value_or("{}");
  return known_[key] = parse_json(text).and_then(decode<Entry>).value_or(Entry{});
}

std::optional<std::uint64_t> Contexts::remembered(const Call& call, const Resolved& model) {
  return model.endpoint.base_url.empty() ? std::nullopt : entry_of(call, model).tokens;
}

Result<std::optional<std::uint64_t>> Contexts::served(const Call& call, const Resolved& model, bool fresh) {
  if (model.endpoint.base_url.empty()) return std::nullopt;
  Entry entry = entry_of(call, model);
  if (!fresh && now_ms() < entry.until_ms) return entry.tokens;
  TENON_TRY(catalog, catalog_of(call, model, model.id, {.timeout_ms = 3000}));
  // An earlier answer is a better guess than none.
  if (!catalog.models.empty() && catalog.models[0].context_tokens >= least_context_tokens)
    entry.tokens = catalog.models[0].context_tokens;
  entry.until_ms = now_ms() + lifetime_of(model, catalog).count();
  const std::string key = key_of(model);
  if (const auto kept = replace_file(file_for(call, key), dump(encode(entry))); !kept)
    call.log_debug(kept.error().message);
  const std::scoped_lock lock(mutex_);
  return (known_[key] = entry).tokens;
}

}  // namespace tenon::model
