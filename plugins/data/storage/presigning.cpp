// URLs that expire. Those of S3 lead to the bucket, and those of local objects to the two routes here.

#include "contributions.hpp"
#include "grant.hpp"
#include "stores/stores.hpp"
#include "tenon/contracts/server.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/number.hpp"
#include "uploads.hpp"

namespace tenon::storage {
namespace {

/// As in S3.
constexpr std::uint64_t most_upload_bytes = std::uint64_t{5} << 30;

/// A browser saves it, so that a stranger's page never runs as one of the server's.
server::Texts download_headers(const Object& object) {
  return {
      {"content-type", object.content_type},
      {"content-disposition", "attachment; filename*=UTF-8''" + url::encode(split(object.key, '/').back())}};
}

Result<std::string> local_url(Grant grant, const Presigning& wanted, const Call& call) {
  const Json& listen = call.instance().setting("server.listen");
  const std::string base = call.state<Stores>().settings.public_url.value_or(
      concat("http://", listen.is_string() ? listen.get<std::string>() : "127.0.0.1:7420"));
  if (const auto parsed = url::parse(base); !parsed || !parsed->query.empty()) {
    return fail(Code::validation, concat("'", base, "' is no address for `tenon serve`"),
                "Set storage.publicUrl to one such as https://app.example.");
  }
  grant.expires_ms = now_ms() + (std::int64_t{wanted.expires_seconds} * 1000);
  TENON_TRY(token, seal(grant, wanted.method, call));
  return concat(trim(base, "/"), "/v1/storage/", token);
}

Result<std::string> url_to_download(const Presigning& wanted, Call& call) {
  TENON_TRY(row, find_object(wanted, call));
  if (!row) return fail(no_such_object(wanted.key));
  const Stores& stores = call.state<Stores>();
  TENON_CHECK(stores.holding(row->blob));
  if (Stores::is_in_s3(row->blob))
    return stores.s3->url_to_get(row->blob, download_headers(row->object), wanted.expires_seconds);
  return local_url({{{wanted.key, row->space}}, row->blob}, wanted, call);
}

Result<std::string> url_to_upload(const Presigning& wanted, Call& call) {
  TENON_TRY(space, admit(wanted, call));
  TENON_CHECK(check_description(wanted));
  if (wanted.size > most_upload_bytes)
    return fail(Code::validation, "a presigned upload may have 5 GiB",
                "Use `tenon storage put` for a larger one.");
  const Stores& stores = call.state<Stores>();
  if (!stores.s3)
    return local_url({{{wanted.key, space}, wanted.content_type, wanted.metadata, wanted.size}}, wanted,
                     call);
  const Row row{space,
                stores.new_blob(),
                {.key = wanted.key, .content_type = wanted.content_type, .metadata = wanted.metadata}};
  TENON_TRY(address, stores.s3->url_to_put(row.blob, wanted.size, wanted.expires_seconds));
  TENON_CHECK(expect_upload(call, row, wanted.expires_seconds));
  sweep_uploads(call);
  return std::move(address);
}

struct Stretch {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

/// The one range that the header names, within `size`. Any other header is ignored, as RFC 9110 allows.
std::optional<Stretch> stretch_in(std::string_view header, std::uint64_t size) {
  if (!header.starts_with("bytes=")) return std::nullopt;
  std::vector<std::optional<std::uint64_t>> ends;
  for (const auto text : split(header.substr(6), '-')) {
    ends.push_back(parse_number<std::uint64_t>(text));
    if (!text.empty() && !ends.back()) return std::nullopt;
  }
  if (ends.size() != 2 || (!ends[0] && !ends[1]) || (ends[1] && ends[0] > ends[1])) return std::nullopt;
  if (!ends[0]) return Stretch{size - std::min(*ends[1], size), std::min(*ends[1], size)};
  if (*ends[0] >= size) return Stretch{};
  return Stretch{*ends[0], std::min(ends[1].value_or(size), size - 1) - *ends[0] + 1};
}

Result<Reply> serve_download(const server::Request& request, Call& call) {
  TENON_TRY(grant, unseal(request.param("grant"), Method::get, call));
  TENON_TRY(row, find_row(call, grant.space.value_or(""), grant.key));
  if (!row || row->blob != grant.blob)
    return fail(Code::not_found, "this URL's object was replaced or deleted", "Ask for a new URL.");
  const auto size = row->object.size;
  const auto range = stretch_in(request.header("range"), size);
  if (range && range->length == 0) return server::reply({416, {{"content-range", concat("bytes */", size)}}});
  const auto [offset, length] = range.value_or(Stretch{0, size});
  server::Response head{range ? 206 : 200, download_headers(row->object)};
  head.headers.insert(
      {{"accept-ranges", "bytes"}, {"content-security-policy", "sandbox"}, {"cache-control", "private"}});
  if (range) head.headers["content-range"] = concat("bytes ", offset, '-', offset + length - 1, '/', size);
  // It begins with the first byte, so that an earlier failure still has a status.
  bool begun = false;
  const auto send = [&](std::string_view bytes) {
    if (!std::exchange(begun, true)) server::begin(call, head);
    server::send(call, bytes);
    return Result<>();
  };
  TENON_CHECK(read_content(*row, offset, length, send, call));
  return server::reply(head);
}

Result<Reply> serve_upload(const server::Request& request, Call& call) {
  TENON_TRY(grant, unseal(request.param("grant"), Method::put, call));
  if (grant.size && request.header("content-length") != concat(*grant.size))
    return fail(Code::forbidden, concat("this URL is for exactly ", *grant.size, " bytes"),
                "Send that Content-Length.");
  TENON_TRY(object, put_object(grant, [&](std::span<char> buffer) { return call.read(buffer); }, call));
  return server::json_reply(encode(object));
}

}  // namespace

Result<Presigned> presign_object(const Presigning& wanted, Call& call) {
  const auto expires = utc_text(now_ms() + (std::int64_t{wanted.expires_seconds} * 1000));
  TENON_TRY(address,
            wanted.method == Method::get ? url_to_download(wanted, call) : url_to_upload(wanted, call));
  return Presigned{std::move(address), wanted.method, expires};
}

void add_presigning(Module& module) {
  module.service(presign, presign_object).serves_confined();
  server::route(module, "GET /v1/storage/{grant}",
                {.description = "Downloads an object by its presigned URL", .open = true}, serve_download);
  server::route(module, "PUT /v1/storage/{grant}",
                {.description = "Uploads an object by its presigned URL",
                 .open = true,
                 .max_body_bytes = most_upload_bytes,
                 .streamed_body = true},
                serve_upload);
}

}  // namespace tenon::storage
