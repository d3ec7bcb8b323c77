#include "format/packing.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

namespace tenon::bundle {
namespace {

bool set_format(archive* writer, Packing packing) {
  if (packing == Packing::zip) return archive_write_set_format_zip(writer) == ARCHIVE_OK;
  // GNU's format holds a long name as its bytes, where pax would convert it by the locale.
  return archive_write_set_format_gnutar(writer) == ARCHIVE_OK &&
         archive_write_add_filter_gzip(writer) == ARCHIVE_OK &&
         archive_write_set_options(writer, "gzip:!timestamp") == ARCHIVE_OK;
}

}  // namespace

Result<std::string> pack_entries(const std::vector<Packed>& entries, Packing packing) {
  std::string bytes;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                        archive_entry_free);
  if (!writer || !header) throw std::bad_alloc();
  const auto keep = [](archive* /*archive*/, void* context, const void* piece, std::size_t size) {
    static_cast<std::string*>(context)->append(static_cast<const char*>(piece), size);
    return static_cast<la_ssize_t>(size);
  };
  bool sound = set_format(writer.get(), packing) &&
               archive_write_set_bytes_in_last_block(writer.get(), 1) == ARCHIVE_OK &&
               archive_write_open(writer.get(), &bytes, nullptr, keep, nullptr) == ARCHIVE_OK;
  for (const auto& [name, content, executable] : entries) {
    const auto size = static_cast<la_int64_t>(content.size());
    archive_entry_clear(header.get());
    archive_entry_copy_pathname(header.get(), name.c_str());
    archive_entry_set_mode(header.get(), AE_IFREG | (executable ? 0755 : 0644));
    archive_entry_set_size(header.get(), size);
    sound = sound && archive_write_header(writer.get(), header.get()) == ARCHIVE_OK;
    for (auto rest = content; sound && !rest.empty();) {
      const auto count =
          archive_write_data(writer.get(), rest.data(), std::min<std::size_t>(rest.size(), 1 << 20));
      sound = count > 0;
      if (sound) rest.remove_prefix(static_cast<std::size_t>(count));
    }
  }
  if (sound && archive_write_close(writer.get()) == ARCHIVE_OK) return bytes;
  const char* said = archive_error_string(writer.get());
  return fail(Code::internal,
              concat("libarchive cannot write the archive: ", said != nullptr ? said : "no cause given"),
              "Check that libarchive was built with zlib.");
}

}  // namespace tenon::bundle
