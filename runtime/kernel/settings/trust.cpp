#include "kernel/settings/trust.hpp"

#include "tenon/support/file.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon::runtime {
namespace {

/// A record is the path, a NUL and the whole content, so no hash has to be relied on.
std::string trust_record(const std::filesystem::path& file, std::string_view content) {
  return concat(file.native(), '\0', content);
}

}  // namespace

std::filesystem::path TrustStore::record_of(const std::filesystem::path& file) const {
  return folder_ / concat(fnv1a(file.native()));
}

Trust TrustStore::of(const std::filesystem::path& file, std::string_view content) const {
  const auto record = read_file(record_of(file), 2 * default_read_limit);
  if (!record) return Trust::never_given;
  return *record == trust_record(file, content) ? Trust::given : Trust::outdated;
}

std::optional<std::string> TrustStore::last_trusted(const std::filesystem::path& file) const {
  const auto record = read_file(record_of(file), 2 * default_read_limit);
  const auto start = trust_record(file, "");
  if (!record || !record->starts_with(start)) return std::nullopt;
  return record->substr(start.size());
}

Result<> TrustStore::give(const std::filesystem::path& file, std::string_view content) const {
  return replace_file(record_of(file), trust_record(file, content), {.mode = 0600});
}

Result<> TrustStore::revoke(const std::filesystem::path& file) const {
  const auto record = record_of(file);
  if (::unlink(record.c_str()) != 0 && errno != ENOENT) return fail(system_error("remove", record.native()));
  return {};
}

}  // namespace tenon::runtime
