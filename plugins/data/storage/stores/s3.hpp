// Blobs as the objects of a bucket.
#pragma once

#include "stores/bucket.hpp"
#include "stores/store.hpp"

namespace tenon::storage {

/// What a presigned upload has left.
struct Arrival {
  std::uint64_t size = 0;
  std::int64_t modified_ms = 0;
  /// It differs after another upload.
  std::string version;
};

class S3Store final : public Store {
 public:
  explicit S3Store(BucketSettings settings) : bucket_(std::move(settings)) {}

  Result<> write(const std::string& blob, const Source& source, Call& call) const override;
  Result<> read(const std::string& blob, std::uint64_t offset, std::uint64_t length, const Sink& sink,
                Call& call) const override;
  Result<> erase(const std::string& blob, Call& call) const override;

  Result<std::optional<Arrival>> inspect(const std::string& blob, Call& call) const;
  /// `headers` are those that the response is to have.
  Result<std::string> url_to_get(const std::string& blob, const http::Headers& headers,
                                 std::uint32_t seconds) const;
  Result<std::string> url_to_put(const std::string& blob, std::optional<std::uint64_t> size,
                                 std::uint32_t seconds) const;

 private:
  /// Gives the list of parts that completes the upload. `part` is the first.
  Result<std::string> send_parts(const Operation& upload, std::string part, const Source& source,
                                 Call& call) const;

  Bucket bucket_;
};

}  // namespace tenon::storage
