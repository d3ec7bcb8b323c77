#include "sources/zip.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

#include "format/index.hpp"
#include "format/packing.hpp"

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
  std::vector<Packed> entries;
  entries.reserve(files.size());
  for (const auto& [path, file] : files) entries.push_back({path, file.content, file.executable});
  return pack_entries(entries, Packing::zip);
}

}  // namespace tenon::bundle
