// bundle.json, which names every file of a bundle with its hash, and bundle.sig, which signs it.
#pragma once

#include "format/crypto.hpp"
#include "tenon/instance.hpp"

namespace tenon::bundle {

inline constexpr const char* index_name = "bundle.json";
inline constexpr const char* signature_name = "bundle.sig";
inline constexpr const char* manifest_name = "module.json";
inline constexpr std::size_t most_files = 10'000;
inline constexpr std::size_t most_index_bytes = std::size_t{8} << 20;

struct File {
  std::string path;
  std::uint64_t size = 0;
  std::string sha256;
  bool executable = false;
  static constexpr auto fields =
      tenon::fields(field("path", &File::path), field("size", &File::size), field("sha256", &File::sha256),
                    field("executable", &File::executable));
};

/// One module for one platform.
struct Build {
  std::string name;
  std::string version;
  std::string platform;
  std::vector<File> files;
  static constexpr auto fields =
      tenon::fields(field("name", &Build::name), field("version", &Build::version),
                    field("platform", &Build::platform), field("files", &Build::files));

  /// Within the archive.
  std::string folder() const { return concat("modules/", name, '/', platform); }
  std::string entry(const File& file) const { return concat(folder(), '/', file.path); }
  const File* find(std::string_view path) const;
};

struct Index {
  static constexpr std::uint32_t format = 1;
  std::string name;
  std::string version;
  std::vector<Build> modules;
  static constexpr auto fields = tenon::fields(field("name", &Index::name), field("version", &Index::version),
                                               field("modules", &Index::modules));

  /// One build of each module, or an error if a module has none that runs here.
  Result<std::vector<const Build*>> builds_for(std::string_view platform) const;
};

struct Signature {
  static constexpr std::uint32_t format = 1;
  std::string key;
  std::string signature;
  static constexpr auto fields =
      tenon::fields(field("key", &Signature::key), field("signature", &Signature::signature));

  static Result<Signature> make(const PrivateKey& key, std::string_view index_text);
  bool covers(std::string_view index_text) const;
};

/// The setting bundle.maxUnpackedMiB, in bytes.
std::uint64_t size_limit(const Instance& instance);
Error over_size_limit(std::string_view what, std::uint64_t limit);

/// Whether `path` names one file below a folder, in the only way that it can be written.
bool stays_inside(std::string_view path);

/// After this, every name and path in the index is safe to use on disk.
Result<> check_index(const Index& index, std::uint64_t limit);

}  // namespace tenon::bundle
