// Reads a gzip file. libarchive's own filter checks no checksum, and has no limit on what it expands.
#pragma once

#include <zlib.h>

#include "format/document.hpp"

namespace tenon::bundle {

class Inflater {
 public:
  explicit Inflater(Descriptor file);
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { ::inflateEnd(&stream_); }

  /// The next bytes, valid until the next call. They are empty once the whole file has proved sound.
  Result<std::string_view> next();
  /// Lets it expand to this many more bytes in all.
  void allow(std::uint64_t bytes) { allowed_ += bytes; }

 private:
  Result<bool> refill();

  Descriptor file_;
  z_stream stream_{};
  std::string input_;
  std::string output_;
  std::uint64_t allowed_ = 0;
  bool ended_ = false;
};

}  // namespace tenon::bundle
