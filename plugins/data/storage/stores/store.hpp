// Where bytes are kept. A blob is named STORE/ID with a random ID, so no store ever sees a key.
#pragma once

#include "tenon/contracts/storage.hpp"

namespace tenon::storage {

class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  /// Once it has succeeded, the blob outlasts a power cut. After a failure a part of it may be left to erase.
  virtual Result<> write(const std::string& blob, const Source& source, Call& call) const = 0;
  /// `length` is not 0. It gives less only if the blob is shorter, and `not_found` only before the first
  /// byte.
  virtual Result<> read(const std::string& blob, std::uint64_t offset, std::uint64_t length, const Sink& sink,
                        Call& call) const = 0;
  /// One that is absent is no error.
  virtual Result<> erase(const std::string& blob, Call& call) const = 0;

 protected:
  static std::string id_of(const std::string& blob) { return blob.substr(blob.find('/') + 1); }
};

}  // namespace tenon::storage
