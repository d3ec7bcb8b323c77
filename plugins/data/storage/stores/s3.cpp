#include "stores/s3.hpp"

#include <future>

#include "stores/xml.hpp"

namespace tenon::storage {
namespace {

constexpr std::size_t most_parts = 10'000;

/// Two parts are in memory at a time. Later ones are larger, so that S3's 10,000 come to 265 GiB.
constexpr std::size_t part_bytes(std::size_t number) {
  return std::size_t{number <= 2000 ? 8U : 32U} << 20;
}

/// It is shorter than `size` only at the end.
Result<> fill_part(std::string& part, std::size_t size, const Source& source) {
  std::size_t filled = 0;
  part.resize(std::min(part.size(), size));
  while (filled < size) {
    // A small object should not pay for clearing a whole part.
    if (filled == part.size()) part.resize(filled < 65536 ? 65536 : size);
    TENON_TRY(count, source(std::span(part).subspan(filled)));
    if (count == 0) break;
    filled += count;
  }
  part.resize(filled);
  return {};
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text)
    escaped += contains("&<>", {&letter, 1}) ? concat("&#", +letter, ';') : concat(letter);
  return escaped;
}

}  // namespace

Result<std::string> S3Store::send_parts(const Operation& upload, std::string part, const Source& source,
                                        Call& call) const {
  std::string listed;
  std::string next;
  for (std::size_t number = 1; !part.empty(); ++number, part.swap(next)) {
    if (number > most_parts) return fail(Code::validation, "an object in S3 may have 265 GiB", "Split it.");
    Operation operation{"PUT", upload.id, upload.query, {}, part};
    operation.query["partNumber"] = concat(number);
    auto sending = std::async(std::launch::async, [&] { return bucket_.perform(operation, call); });
    if (part.size() < part_bytes(number)) {
      next.clear();
    } else {
      TENON_CHECK(fill_part(next, part_bytes(number + 1), source));
    }
    TENON_TRY(sent, sending.get());
    listed += concat("<Part><PartNumber>", number, "</PartNumber><ETag>", xml_text(sent.header("etag")),
                     "</ETag></Part>");
  }
  return concat("<CompleteMultipartUpload>", listed, "</CompleteMultipartUpload>");
}

Result<> S3Store::write(const std::string& blob, const Source& source, Call& call) const {
  const std::string id = id_of(blob);
  std::string first;
  TENON_CHECK(fill_part(first, part_bytes(1), source));
  if (first.size() < part_bytes(1)) {
    TENON_CHECK(bucket_.perform({.method = "PUT", .id = id, .body = first}, call));
    return {};
  }
  TENON_TRY(begun, bucket_.perform({"POST", id, {{"uploads", ""}}}, call));
  Operation upload{"POST", id, {{"uploadId", elements_of(begun.body)["UploadId"]}}};
  if (upload.query["uploadId"].empty())
    return fail(Code::unavailable, "the server began no multipart upload",
                "Check that storage.s3.url is an S3 bucket.");
  const auto completed =
      send_parts(upload, std::move(first), source, call).and_then([&](const std::string& parts) {
        return bucket_.perform({"POST", id, upload.query, {{"content-type", "application/xml"}}, parts},
                               call);
      });
  if (completed && elements_of(completed->body).contains("CompleteMultipartUploadResult")) return {};
  std::ignore = bucket_.attempt({.method = "DELETE", .id = id, .query = upload.query, .tidying = true}, call);
  TENON_CHECK(completed);
  return fail(Code::unavailable, "S3 did not confirm the end of the upload", "Try again.");
}

Result<> S3Store::read(const std::string& blob, std::uint64_t offset, std::uint64_t length, const Sink& sink,
                       Call& call) const {
  const auto start = offset;
  const auto end = offset + length;
  Result<> taken;
  Operation operation{"GET", id_of(blob)};
  int failures = 0;
  operation.sink = [&](std::string_view bytes) {
    bytes = bytes.substr(0, end - offset);
    offset += bytes.size();
    if (!bytes.empty()) failures = 0;
    return taken = sink(bytes);
  };
  // After a cut it goes on where it was.
  while (offset < end) {
    operation.headers["range"] = concat("bytes=", offset, '-', end - 1);
    const auto response = bucket_.attempt(operation, call);
    TENON_CHECK(taken);
    if (response || (response.error().code == Code::not_found && offset > start)) break;
    TENON_CHECK(Bucket::bear_with(response.error(), ++failures, call));
  }
  return {};
}

Result<> S3Store::erase(const std::string& blob, Call& call) const {
  const auto erased = bucket_.attempt({.method = "DELETE", .id = id_of(blob), .tidying = true}, call);
  if (!erased && erased.error().code != Code::not_found) return fail(erased.error());
  return {};
}

Result<std::optional<Arrival>> S3Store::inspect(const std::string& blob, Call& call) const {
  const auto head = bucket_.perform({"HEAD", id_of(blob)}, call);
  if (!head && head.error().code == Code::not_found) return std::nullopt;
  TENON_CHECK(head);
  const std::string modified(head->header("last-modified"));
  Arrival arrival{.version = concat(head->header("etag"), ' ', modified)};
  const auto size = head->header("content-length");
  std::from_chars(size.begin(), size.end(), arrival.size);
  if (std::tm parts{}; ::strptime(modified.c_str(), "%a, %d %b %Y %T", &parts) != nullptr)
    arrival.modified_ms = std::int64_t{::timegm(&parts)} * 1000;
  return arrival;
}

Result<std::string> S3Store::url_to_get(const std::string& blob, const http::Headers& headers,
                                        std::uint32_t seconds) const {
  Operation operation{"GET", id_of(blob)};
  for (const auto& [name, value] : headers) operation.query["response-" + name] = value;
  return bucket_.presign(operation, seconds);
}

Result<std::string> S3Store::url_to_put(const std::string& blob, std::optional<std::uint64_t> size,
                                        std::uint32_t seconds) const {
  Operation operation{"PUT", id_of(blob)};
  if (size) operation.headers["content-length"] = concat(*size);
  return bucket_.presign(operation, seconds);
}

}  // namespace tenon::storage
