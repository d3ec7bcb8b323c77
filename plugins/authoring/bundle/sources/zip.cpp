#include "sources/zip.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

#include "format/index.hpp"

namespace tenon::bundle {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

/// libarchive converts names by the locale.
class Utf8Names {
 public:
  Utf8Names() : own_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(::uselocale(own_)) {}
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() {
    ::uselocale(before_);
    if (own_ != nullptr) ::freelocale(own_);
  }

 private:
  locale_t own_;
  locale_t before_;
};

tl::unexpected<Error> fault_of(archive* it) {
  const char* said = archive_error_string(it);
  return fail(Code::validation,
              concat("the ZIP file is damaged: ", said != nullptr ? said : "no cause given"),
              "Get it again.");
}

}  // namespace

bool is_zip(const Descriptor& file) {
  std::array<char, 4> start{};
  return ::pread(file.get(), start.data(), start.size(), 0) == 4 &&
         std::string_view(start.data(), 4) == "PK\x03\x04";
}

Result<> unzip(const Descriptor& file, const fs::path& folder, std::uint64_t most_bytes) {
  const Utf8Names names;
  const Archive reader(archive_read_new(), archive_read_free);
  archive_read_support_format_zip(reader.get());
  if (archive_read_open_fd(reader.get(), file.get(), 65536) != ARCHIVE_OK) return fault_of(reader.get());
  std::uint64_t total = 0;
  std::string buffer(65536, '\0');
  archive_entry* entry = nullptr;
  for (std::size_t count = 0;; ++count) {
    const int status = archive_read_next_header(reader.get(), &entry);
    if (status == ARCHIVE_EOF) return {};
    if (status < ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr) return fault_of(reader.get());
    if (count > 2 * most_files)
      return fail(Code::validation, concat("it holds more than ", most_files, " files"),
                  "Ask its author for a smaller one.");
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    std::string_view path = archive_entry_pathname(entry);
    if (path.starts_with("./")) path.remove_prefix(2);
    if (!stays_inside(path))
      return fail(Code::validation, concat("the path '", one_line(path), "' leaves its folder"),
                  "Do not install it.");
    std::string content;
    for (la_ssize_t size = 0; (size = archive_read_data(reader.get(), buffer.data(), buffer.size())) != 0;) {
      if (size < 0) return fault_of(reader.get());
      total += static_cast<std::size_t>(size);
      if (total > most_bytes) return fail(over_size_limit("its unpacked size", most_bytes));
      content.append(buffer, 0, static_cast<std::size_t>(size));
    }
    // One that was packed on Windows has no such mark.
    const bool is_program = (archive_entry_perm(entry) & S_IXUSR) != 0 ||
                            content.starts_with(
                                "\x7F"
                                "ELF") ||
                            content.starts_with("#!");
    TENON_CHECK(replace_file(folder / path, content, {.mode = is_program ? 0755 : 0644, .durable = false}));
  }
}

Result<std::string> zip(const ZippedFiles& files) {
  const Utf8Names names;
  std::string bytes;
  const Archive writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                        archive_entry_free);
  const auto keep = [](archive* /*archive*/, void* context, const void* piece, std::size_t size) {
    static_cast<std::string*>(context)->append(static_cast<const char*>(piece), size);
    return static_cast<la_ssize_t>(size);
  };
  bool sound = archive_write_set_format_zip(writer.get()) == ARCHIVE_OK &&
               archive_write_set_bytes_in_last_block(writer.get(), 1) == ARCHIVE_OK &&
               archive_write_open(writer.get(), &bytes, nullptr, keep, nullptr) == ARCHIVE_OK;
  for (const auto& [path, file] : files) {
    archive_entry_clear(header.get());
    archive_entry_copy_pathname(header.get(), path.c_str());
    archive_entry_set_mode(header.get(), AE_IFREG | (file.executable ? 0755 : 0644));
    archive_entry_set_size(header.get(), static_cast<la_int64_t>(file.content.size()));
    sound = sound && archive_write_header(writer.get(), header.get()) == ARCHIVE_OK &&
            archive_write_data(writer.get(), file.content.data(), file.content.size()) >= 0;
  }
  if (sound && archive_write_close(writer.get()) == ARCHIVE_OK) return bytes;
  return fault_of(writer.get());
}

}  // namespace tenon::bundle
