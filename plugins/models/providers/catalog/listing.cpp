// Asks a provider's server about its models.

#include "catalog/listing.hpp"

#include "transport/connection.hpp"

namespace tenon::providers {
namespace {

Result<Catalog> ask_for_catalog(const Api& api, const Asked<Patience>& asked, Call& call) {
  const Connection connection(call, api, asked.provider, asked.endpoint);
  const auto fetch = [&](const std::string& url) {
    return connection.get(call, url, asked.wanted.timeout_ms);
  };
  Catalog catalog = connection.unusable() ? Catalog{.failure = connection.unusable()}
                                          : api.catalog(asked.endpoint.base_url, asked.id, fetch);
  TENON_CHECK(call.proceed());
  if (catalog.failure) catalog.failure = connection.presentable(*catalog.failure);
  return catalog;
}

}  // namespace

void add_catalog(Module& module, const Api& api) {
  module.contribute(
      std::string(catalog_kind), std::string(api.name),
      [&api](const Asked<Patience>& asked, Call& call) { return ask_for_catalog(api, asked, call); });
}

}  // namespace tenon::providers
