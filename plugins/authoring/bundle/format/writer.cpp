#include "format/writer.hpp"

#include "format/packing.hpp"

namespace tenon::bundle {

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
  return pack_entries(entries, Packing::tar_gz);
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
