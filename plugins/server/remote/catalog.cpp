#include "catalog.hpp"

#include "common/digest.hpp"
#include "tenon/support/file.hpp"

namespace tenon::remote {
namespace {

/// With a copy at hand, help and completion should not wait long for a server that is gone.
constexpr std::uint32_t confirmation_ms = 2000;
constexpr std::uint32_t download_ms = 30'000;

struct Cached {
  std::string tag;
  api::Catalog catalog;
  static constexpr auto fields =
      tenon::fields(field("etag", &Cached::tag), field("catalog", &Cached::catalog));
};

}  // namespace

Result<api::Catalog> catalog_of(const Peer& peer, const Instance& instance) {
  // Each key has a catalog of its own.
  const auto file = instance.cache_folder() / (sha256_hex(concat(peer.url, ' ', peer.key)) + ".json");
  auto cached = read_file(file)
                    .and_then([](const std::string& text) { return parse_json(text); })
                    .and_then(decode<Cached>);

  http::Request request = peer.request("GET", "/v1/catalog");
  request.connect_timeout_ms = request.stall_timeout_ms = cached ? confirmation_ms : download_ms;
  if (cached) request.headers["If-None-Match"] = cached->tag;
  const auto response = http::fetch(instance, request);
  if (cached && (!response || response->status == 304 || response->status >= 500))
    return std::move(cached->catalog);
  TENON_CHECK(response);

  auto fresh = parse_json(response->body).and_then(decode<api::Catalog>);
  if (!response->ok() || !fresh) return fail(peer.refusal(response->status, response->body));
  const Cached kept{std::string(response->header("etag")), std::move(*fresh)};
  if (const auto saved = replace_file(file, dump(encode(kept)), {.mode = 0600, .durable = false}); !saved)
    instance.log_debug(saved.error().message);
  return kept.catalog;
}

}  // namespace tenon::remote
