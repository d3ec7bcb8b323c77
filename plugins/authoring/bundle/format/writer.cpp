#include "format/writer.hpp"

#include <archive.h>
#include <archive_entry.h>

namespace tenon::bundle {
namespace {

struct Packed {
  std::string name;
  std::string_view content;
  bool executable = false;
};

Result<std::string> compress_entries(const std::vector<Packed>& entries) {
  std::string bytes;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                        archive_entry_free);
  if (!writer || !header) throw std::bad_alloc();
  const auto keep = [](archive* /*archive*/, void* context, const void* piece, std::size_t size) {
    static_cast<std::string*>(context)->append(static_cast<const char*>(piece), size);
    return static_cast<la_ssize_t>(size);
  };
  // GNU's format holds a long name as its bytes, where pax would convert it by the locale.
  bool sound = archive_write_set_format_gnutar(writer.get()) == ARCHIVE_OK &&
               archive_write_add_filter_gzip(writer.get()) == ARCHIVE_OK &&
               archive_write_set_options(writer.get(), "gzip:!timestamp") == ARCHIVE_OK &&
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
              concat("libarchive cannot write the bundle: ", said != nullptr ? said : "no cause given"),
              "Check that libarchive was built with zlib.");
}

}  // namespace

Result<std::string> archive_of(const Index& index, std::string_view index_text, const Contents& contents,
                               std::string_view signature_text) {
  if (index_text.size() > most_index_bytes) {
    return fail(Code::validation, concat("the list of files is larger than ", most_index_bytes >> 20, " MiB"),
                "Pack fewer files, or shorten their paths.");
  }
  std::vector<Packed> entries{{index_name, index_text}};
  if (!signature_text.empty()) entries.push_back({signature_name, signature_text});
  for (const Build& build : index.modules) {
    for (const File& it : build.files)
      entries.push_back({build.entry(it), contents.at(build.entry(it)), it.executable});
  }
  return compress_entries(entries);
}

Result<Written> write_bundle(const fs::path& file, const Index& index, std::string_view index_text,
                             const Contents& contents, const std::optional<PrivateKey>& key) {
  Written written{file, index.name, index.version, sha256_hex(index_text)};
  std::string signature_text;
  if (key) {
    TENON_TRY(signature, Signature::make(*key, index_text));
    signature_text = document_text(signature);
    written.signer = signature.key;
  }
  for (const Build& build : index.modules)
    written.modules.push_back(concat(build.name, ' ', build.version, " (", build.platform, ')'));
  TENON_TRY(bytes, archive_of(index, index_text, contents, signature_text));
  TENON_CHECK(replace_file(file, bytes));
  return written;
}

std::string written_text(const Written& written) {
  return concat("Wrote ", written.name, ' ', written.version, " to ", one_line(written.file),
                "\n  modules: ", join(written.modules, ", "), "\n  sha256:  ", written.sha256,
                "\n  signer:  ", written.signer.value_or("none (`tenon bundle sign` adds one)"), '\n');
}

}  // namespace tenon::bundle
