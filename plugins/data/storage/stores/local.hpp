// Blobs as files that only their owner can read.
#pragma once

#include "stores/store.hpp"

namespace tenon::storage {

class LocalStore final : public Store {
 public:
  explicit LocalStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Result<> write(const std::string& blob, const Source& source, Call& call) const override;
  Result<> read(const std::string& blob, std::uint64_t offset, std::uint64_t length, const Sink& sink,
                Call& call) const override;
  Result<> erase(const std::string& blob, Call& call) const override;

 private:
  std::filesystem::path path_of(const std::string& blob) const;

  std::filesystem::path folder_;
};

}  // namespace tenon::storage
