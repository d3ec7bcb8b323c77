// Reads a bundle from anyone, in one pass. No path in the archive is ever used as a path.
#pragma once

#include <archive.h>

#include "format/inflater.hpp"
#include "format/manifest.hpp"

namespace tenon::bundle {

class Reader {
 public:
  /// Takes a file in pieces, and then once more with none when it has matched its hash.
  using Sink = std::function<Result<>(const Build&, const File&, std::string_view piece)>;

  /// Reads the index, and checks it and any signature. Whether the signer is trusted is for the caller.
  static Result<std::unique_ptr<Reader>> open(const Call& call, Descriptor file, std::string shown);
  static Result<std::unique_ptr<Reader>> open(const Call& call, const fs::path& file);

  const std::string& shown() const { return shown_; }
  const std::string& index_text() const { return index_text_; }
  /// The bundle's identity. It stays when the bundle is signed or compressed anew.
  std::string sha256() const { return sha256_hex(index_text_); }
  const Index& index() const { return index_; }
  const std::optional<Signature>& signature() const { return signature_; }
  std::optional<std::string> signer() const {
    return signature_ ? std::optional(signature_->key) : std::nullopt;
  }

  /// Reads the rest, and checks every file and manifest. What `sink` got is sound only if this succeeds.
  Result<> read_files(const Sink& sink);
  /// After read_files().
  const Manifest& manifest(const Build& build) const { return manifests_.at(&build); }

 private:
  Reader(const Call& call, Descriptor file, std::string shown);

  Result<> read_head();
  Result<> advance();
  Result<std::string_view> next_piece();
  Result<std::string> read_whole();
  Result<> read_file(const Build& build, const File& file, const Sink& sink);
  Result<> check_builds();
  Error damaged(std::string_view cause) const;
  Error fault() const;

  const Call& call_;
  std::string shown_;
  Inflater inflater_;
  Result<> inflated_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::optional<std::string> entry_;  // Nothing at the end.
  std::string buffer_;

  std::string index_text_;
  Index index_;
  std::optional<Signature> signature_;
  std::map<const File*, std::string>
      starts_;  // All of a manifest, and of any other file enough to tell its kind.
  std::map<const Build*, Manifest> manifests_;
};

}  // namespace tenon::bundle
