// A module.json, which gives a record whatever is wrong with it.
#include "kernel/catalog/summary.hpp"

#include <sys/mman.h>

#include <tenon/support/file.hpp>

#include "fuzz.hpp"
#include "kernel/catalog/record.hpp"

namespace {

/// A folder whose module.json is in memory.
struct ManifestFolder {
  ManifestFolder() {
    std::filesystem::create_directory(path);
    std::filesystem::create_symlink(tenon::concat("/proc/self/fd/", file.get()), path / "module.json");
  }
  ~ManifestFolder() { std::filesystem::remove_all(path); }

  tenon::Descriptor file{::memfd_create("module.json", 0)};
  std::filesystem::path path = std::filesystem::temp_directory_path() / tenon::random_token();
};

}  // namespace

void fuzz(std::string_view input) {
  using namespace tenon::runtime;
  static const ManifestFolder folder;
  expect(::ftruncate(folder.file.get(), 0) == 0 &&
             ::pwrite(folder.file.get(), input.data(), input.size(), 0) >= 0,
         "the manifest can be written");
  tenon::Result<tenon::Json> whole;
  const std::string record = record_manifest(folder.path, whole);
  Manifest manifest;
  RecordReader reader(record);
  reader(manifest);
  expect(passed(whole) == manifest.fault.empty(),
         "the record has a fault just where the manifest is refused");
  if (!whole) return;
  const std::string parts = record_parts(*whole);
  for (std::size_t place = 0; place < manifest.contributions.size(); ++place)
    expect(recorded_part(parts, place + 1) == descriptor_in(*whole, place),
           "a descriptor comes back from the cache");
}
