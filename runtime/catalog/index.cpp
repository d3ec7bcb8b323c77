#include "catalog/index.hpp"

#include <sched.h>
#include <sys/mman.h>

#include <atomic>
#include <deque>
#include <thread>

#include "catalog/record.hpp"
#include "catalog/stamp.hpp"
#include "published_schemas.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {

struct IndexRow {
  std::string_view subfolder;
  Stamp stamp;
  std::string_view record;
};

template <class Archive>
void transfer(Archive& archive, IndexRow& it) {
  archive(it.subfolder, it.stamp.inode, it.stamp.size, it.stamp.changed, it.record);
}

namespace {

/// Raise it when a record's form or meaning changes.
constexpr int index_format = 3;
constexpr std::size_t rows_worth_a_thread = 100;

struct IndexFile {
  std::string_view key;
  Stamp stamp;
  std::vector<IndexRow> rows;
};

template <class Archive>
void transfer(Archive& archive, IndexFile& it) {
  archive(it.key, it.stamp.inode, it.stamp.size, it.stamp.changed, it.rows);
}

Stamp manifest_stamp(int folder, std::string_view subfolder, std::string& buffer) {
  return Stamp::at(folder, buffer.assign(subfolder).append("/module.json").c_str());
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

/// Linux may start a thread on its parent's processor, and take milliseconds to move one of the two.
void leave_processor(int number) {
  cpu_set_t allowed{};
  if (number < 0 || ::sched_getcpu() != number || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(number, &others);
  if (::sched_setaffinity(0, sizeof others, &others) == 0) ::sched_setaffinity(0, sizeof allowed, &allowed);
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
  IndexFile index{key, Stamp::at(descriptor, "").to_keep()};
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
      const Stamp kept = stamp.to_keep();
      index.rows.push_back(
          {name, kept, records.emplace_back(record_manifest(std::filesystem::path(folder) / name))});
    }
  }
  return encode_index(index);
}

}  // namespace

/// Compares an index with the manifests themselves. A long one gets a thread, which confirm() then helps.
class FolderIndex::Check {
 public:
  Check(Descriptor folder, std::vector<IndexRow> rows) : folder_(std::move(folder)), rows_(std::move(rows)) {
    try {
      worker_ = std::jthread([this, taken = ::sched_getcpu()] {
        leave_processor(taken);
        work();
      });
    } catch (const std::system_error&) {
      return;  // passed() then does all the work.
    }
  }

  const std::vector<IndexRow>& rows() const { return rows_; }

  bool passed() {
    work();
    if (worker_.joinable()) worker_.join();
    return !stale_;
  }

 private:
  void work() {
    std::string buffer;
    for (auto row = next_++; row < rows_.size() && !stale_; row = next_++) {
      if (rows_[row].stamp != manifest_stamp(folder_.get(), rows_[row].subfolder, buffer)) stale_ = true;
    }
  }

  Descriptor folder_;
  std::vector<IndexRow> rows_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> stale_ = false;
  std::jthread worker_;
};

FolderIndex::FolderIndex(const std::filesystem::path& folder, const std::filesystem::path& cache_folder,
                         Checking checking)
    : folder_(folder) {
  Descriptor opened(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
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
  const bool same_names = index.stamp == Stamp::at(opened.get(), "");
  if (same_names && checking == Checking::alongside && index.rows.size() >= rows_worth_a_thread) {
    check_ = std::make_unique<Check>(std::move(opened), std::move(index.rows));
  } else if (!same_names || !std::ranges::all_of(index.rows, unchanged)) {
    rebuilt_ = rebuild_index(opened.get(), folder_, index, key);
    index = decode_index(rebuilt_, key);
    std::ignore = replace_file(file, rebuilt_, {.mode = 0600, .durable = false});
  }

  const auto& rows = check_ ? check_->rows() : index.rows;
  modules_.reserve(rows.size());
  for (const IndexRow& row : rows) {
    if (row.record.empty()) continue;
    RecordReader reader(row.record);
    reader(modules_.emplace_back(Installed{folder_, row.subfolder}).manifest);
  }
}

FolderIndex::~FolderIndex() = default;

bool FolderIndex::confirm() {
  return !check_ || std::exchange(check_, nullptr)->passed();
}

}  // namespace tenon::runtime
