#include "catalog/index.hpp"

#include <sys/mman.h>

#include <ctime>
#include <deque>

#include "catalog/record.hpp"
#include "published_schemas.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

/// Raise it when a record's form or meaning changes.
constexpr int index_format = 2;

/// Changes whenever a file does. All zero for a file that is absent.
struct Stamp {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t changed = 0;  ///< ctime in nanoseconds, which unlike mtime cannot be set back.

  bool operator==(const Stamp&) const = default;
};

struct IndexRow {
  std::string_view subfolder;
  Stamp stamp;
  std::string_view record;
};

struct IndexFile {
  std::string_view key;
  Stamp stamp;
  std::vector<IndexRow> rows;
};

template <class Archive>
void transfer(Archive& archive, IndexRow& it) {
  archive(it.subfolder, it.stamp.inode, it.stamp.size, it.stamp.changed, it.record);
}

template <class Archive>
void transfer(Archive& archive, IndexFile& it) {
  archive(it.key, it.stamp.inode, it.stamp.size, it.stamp.changed, it.rows);
}

constexpr std::int64_t nanoseconds_a_second = 1'000'000'000;

Stamp stamp_at(int folder, const char* name) {
  struct stat status{};
  if (::fstatat(folder, name, &status, AT_EMPTY_PATH) != 0) {
    // A manifest that is there but out of reach must be reported, not passed over.
    return errno == ENOENT || errno == ENOTDIR ? Stamp{} : Stamp{.size = -errno};
  }
  return {status.st_ino, status.st_size,
          status.st_ctim.tv_sec * nanoseconds_a_second + status.st_ctim.tv_nsec};
}

Stamp manifest_stamp(int folder, std::string_view subfolder, std::string& buffer) {
  return stamp_at(folder, buffer.assign(subfolder).append("/module.json").c_str());
}

/// A file changed within the clock's last tick could change again unseen, so its stamp is not kept.
Stamp once_settled(Stamp stamp) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  const bool whole_seconds = stamp.changed % nanoseconds_a_second == 0;
  const auto tick = whole_seconds ? 2 * nanoseconds_a_second : nanoseconds_a_second / 50;
  if (std::abs(now.tv_sec * nanoseconds_a_second + now.tv_nsec - stamp.changed) < tick) stamp.changed = -1;
  return stamp;
}

/// The cache is only ever replaced, never rewritten, so a mapping of it stays whole.
std::string_view map_cache(const std::filesystem::path& file, std::shared_ptr<const char>& keep) {
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!opened || ::fstat(opened.get(), &status) != 0) return {};
  const auto size = static_cast<std::size_t>(status.st_size);
  void* mapped = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, opened.get(), 0);
  if (mapped == MAP_FAILED) return {};
  keep.reset(static_cast<const char*>(mapped), [mapped, size](const char*) { ::munmap(mapped, size); });
  return {keep.get(), size};
}

IndexFile decode_index(std::string_view bytes, std::string_view key) {
  RecordReader reader(bytes);
  std::uint64_t checksum = 0;
  reader(checksum);
  IndexFile index;
  if (checksum == fingerprint(reader.rest())) reader(index);
  return index.key == key ? std::move(index) : IndexFile{};
}

std::string encode_index(IndexFile& index) {
  RecordWriter body;
  body(index);
  const auto checksum = fingerprint(body.bytes());
  RecordWriter whole;
  whole(checksum);
  return whole.bytes() + body.bytes();
}

std::vector<std::string> subfolders_of(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code fault;
  for (std::filesystem::directory_iterator it(folder, fault), end; !fault && it != end; it.increment(fault)) {
    if (auto name = it->path().filename().string(); !name.starts_with('.')) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

std::string rebuild_index(int descriptor, const std::string& folder, const IndexFile& old,
                          std::string_view key) {
  IndexFile index{key, once_settled(stamp_at(descriptor, ""))};
  const auto names = subfolders_of(folder);
  std::deque<std::string> records;
  std::string buffer;
  for (const auto& name : names) {
    const Stamp stamp = manifest_stamp(descriptor, name, buffer);
    const auto known = std::ranges::lower_bound(old.rows, std::string_view(name), {}, &IndexRow::subfolder);
    if (known != old.rows.end() && known->subfolder == name && known->stamp == stamp) {
      index.rows.push_back(*known);
    } else if (stamp == Stamp{}) {
      index.rows.push_back({name});
    } else {
      const Stamp kept = once_settled(stamp);
      index.rows.push_back(
          {name, kept, records.emplace_back(record_manifest(std::filesystem::path(folder) / name))});
    }
  }
  return encode_index(index);
}

}  // namespace

FolderIndex::FolderIndex(const std::filesystem::path& folder, const std::filesystem::path& cache_folder)
    : folder_(folder) {
  const Descriptor opened(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!opened) {
    fault_ = errno;
    return;
  }
  const auto key = concat(TENON_VERSION, ' ', index_format, ' ', module_schema_text.size(), ' ', folder_);
  const auto file = cache_folder / concat("index/", fingerprint(key));
  IndexFile index = decode_index(map_cache(file, cached_), key);

  std::string buffer;
  const auto unchanged = [&](const IndexRow& row) {
    return row.stamp == manifest_stamp(opened.get(), row.subfolder, buffer);
  };
  if (index.stamp != stamp_at(opened.get(), "") || !std::ranges::all_of(index.rows, unchanged)) {
    rebuilt_ = rebuild_index(opened.get(), folder_, index, key);
    index = decode_index(rebuilt_, key);
    std::ignore = replace_file(file, rebuilt_, {.mode = 0600, .durable = false});
  }

  modules_.reserve(index.rows.size());
  for (const IndexRow& row : index.rows) {
    if (row.record.empty()) continue;
    RecordReader reader(row.record);
    reader(modules_.emplace_back(Installed{folder_, row.subfolder}).manifest);
  }
}

}  // namespace tenon::runtime
