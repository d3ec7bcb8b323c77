// Which project settings files the user trusts. Trust is for one path with one content.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "tenon/error.hpp"

namespace tenon::runtime {

enum class Trust : std::uint8_t { never_given, outdated, given };

class TrustStore {
 public:
  explicit TrustStore(const std::filesystem::path& state_folder) : folder_(state_folder / "trust") {}

  Trust of(const std::filesystem::path& file, std::string_view content) const;
  /// The content that the file had when it was last trusted.
  std::optional<std::string> last_trusted(const std::filesystem::path& file) const;
  Result<> give(const std::filesystem::path& file, std::string_view content) const;
  Result<> revoke(const std::filesystem::path& file) const;

 private:
  std::filesystem::path record_of(const std::filesystem::path& file) const;

  std::filesystem::path folder_;
};

}  // namespace tenon::runtime
