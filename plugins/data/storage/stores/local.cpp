#include "stores/local.hpp"

#include "tenon/support/file.hpp"

namespace tenon::storage {
namespace {

constexpr std::size_t piece_bytes = std::size_t{256} << 10;

/// A new name is on the disk only once its folder is.
Result<> sync_folder(const std::filesystem::path& folder) {
  const Descriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!opened || ::fsync(opened.get()) != 0) return fail(system_error("write", folder.native()));
  return {};
}

Result<> make_folder(const std::filesystem::path& folder) {
  if (::access(folder.c_str(), F_OK) == 0) return {};
  if (folder.has_relative_path()) TENON_CHECK(make_folder(folder.parent_path()));
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
    return fail(system_error("create", folder.native()));
  return sync_folder(folder.parent_path());
}

}  // namespace

std::filesystem::path LocalStore::path_of(const std::string& blob) const {
  const std::string id = id_of(blob);
  return folder_ / id.substr(0, 2) / id;
}

Result<> LocalStore::write(const std::string& blob, const Source& source, Call& /*call*/) const {
  const auto path = path_of(blob);
  const auto shown = concat("the object into ", folder_.native());
  TENON_CHECK(make_folder(path.parent_path()));
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) return fail(system_error("write", shown));
  std::string piece(piece_bytes, '\0');
  while (true) {
    TENON_TRY(count, source(piece));
    if (count == 0) break;
    TENON_CHECK(write_all(file.get(), {piece.data(), count}, shown));
  }
  if (::fsync(file.get()) != 0) return fail(system_error("write", shown));
  return sync_folder(path.parent_path());
}

Result<> LocalStore::read(const std::string& blob, std::uint64_t offset, std::uint64_t length,
                          const Sink& sink, Call& call) const {
  const auto path = path_of(blob);
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return fail(system_error("read", path.native()));
  std::string piece(std::min<std::uint64_t>(length, piece_bytes), '\0');
  for (const auto end = offset + length; offset < end;) {
    TENON_CHECK(call.proceed());
    const auto count = ::pread(file.get(), piece.data(), std::min<std::uint64_t>(piece.size(), end - offset),
                               static_cast<off_t>(offset));
    if (count == 0) break;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return fail(system_error("read", path.native()));
    TENON_CHECK(sink({piece.data(), static_cast<std::size_t>(count)}));
    offset += static_cast<std::uint64_t>(count);
  }
  return {};
}

Result<> LocalStore::erase(const std::string& blob, Call& /*call*/) const {
  const auto path = path_of(blob);
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) return fail(system_error("delete", path.native()));
  return {};
}

}  // namespace tenon::storage
