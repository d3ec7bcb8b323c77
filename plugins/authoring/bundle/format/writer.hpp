// Writes a bundle. The same content gives the same bytes: no time, owner or umask gets in.
#pragma once

#include "format/index.hpp"

namespace tenon::bundle {

/// Each file's bytes, by its name in the archive.
using Contents = std::map<std::string, std::string>;

struct Written {
  std::string file;
  std::string name;
  std::string version;
  std::string sha256;
  std::optional<std::string> signer;
  std::vector<std::string> modules;
  static constexpr auto fields =
      tenon::fields(field("file", &Written::file), field("name", &Written::name),
                    field("version", &Written::version), field("sha256", &Written::sha256),
                    field("signer", &Written::signer), field("modules", &Written::modules));
};

/// The bytes of a bundle's file. `signature_text` may be empty.
Result<std::string> archive_of(const Index& index, std::string_view index_text, const Contents& contents,
                               std::string_view signature_text);

/// Replaces `file` atomically. `index_text` is the text of `index`.
Result<Written> write_bundle(const fs::path& file, const Index& index, std::string_view index_text,
                             const Contents& contents, const std::optional<PrivateKey>& key);

std::string written_text(const Written& written);

}  // namespace tenon::bundle
