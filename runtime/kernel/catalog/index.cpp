#include "kernel/catalog/index.hpp"

#include <sys/file.h>
#include <sys/mman.h>

#include <atomic>
#include <deque>
#include <thread>

#include "common/script_sources.hpp"
#include "common/side_thread.hpp"
#include "kernel/catalog/library_file.hpp"
#include "kernel/catalog/record.hpp"
#include "kernel/catalog/stamp.hpp"
#include "published_schemas.hpp"

namespace tenon::runtime {

struct IndexRow {
  std::string_view subfolder;
  Stamp stamp;
  std::string_view record;
  /// Where its parts lie behind the index. A start reads few of them, so each has a checksum of its own.
  std::uint32_t parts_start = 0;
  std::uint32_t parts_size = 0;
  Stamp sound_library = Stamp::unknown();
};

template <class Archive>
void transfer(Archive& archive, Stamp& it) {
  archive(it.inode, it.size, it.changed);
}

template <class Archive>
void transfer(Archive& archive, IndexRow& it) {
  archive(it.subfolder, it.stamp, it.record, it.parts_start, it.parts_size, it.sound_library);
}

namespace {

/// Raise it when a record's form or meaning changes.
constexpr int index_format = 10;
constexpr std::size_t rows_worth_a_thread = 100;

struct IndexFile {
  std::string_view key;
  Stamp stamp;
  /// Every manifest could be used, so none waits to be mended.
  bool sound = true;
  std::vector<IndexRow> rows;
  std::string_view all_parts;

  std::string_view parts_of(const IndexRow& row) const {
    return all_parts.substr(std::min<std::size_t>(row.parts_start, all_parts.size()), row.parts_size);
  }
};

template <class Archive>
void transfer(Archive& archive, IndexFile& it) {
  archive(it.key, it.stamp, it.sound, it.rows);
}

Stamp manifest_stamp(int folder, std::string_view subfolder, std::string& buffer) {
  const Stamp stamp = Stamp::at(folder, buffer.assign(subfolder).append("/module.json").c_str());
  const bool is_one_file = stamp == Stamp{} && errno == ENOTDIR;
  return is_one_file ? Stamp::at(folder, buffer.assign(subfolder).c_str()) : stamp;
}

/// The cache is only ever replaced, never rewritten, so a mapping of it stays whole.
std::string_view map_cache(const std::filesystem::path& file, std::shared_ptr<const char>& keep) {
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!opened || ::fstat(opened.get(), &status) != 0) return {};
  const auto size = static_cast<std::size_t>(status.st_size);
  void* mapped = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, opened.get(), 0);
  if (mapped == MAP_FAILED) return {};
  keep.reset(static_cast<const char*>(mapped), [mapped, size](const char*) { ::munmap(mapped, size); });
  return {keep.get(), size};
}

IndexFile decode_index(std::string_view bytes, std::string_view key) {
  const auto body = unsealed(bytes);
  IndexFile index;
  RecordReader reader(body);
  reader(index);
  if (index.key != key) return {};
  index.all_parts = {body.end(), bytes.end()};
  return index;
}

std::vector<std::string> subfolders_of(const std::string& folder, bool scripts_too) {
  std::vector<std::string> names;
  std::error_code fault;
  for (std::filesystem::directory_iterator it(folder, fault), end; !fault && it != end; it.increment(fault)) {
    std::error_code unknown;
    const bool stray = it->is_regular_file(unknown) && !(scripts_too && is_script_file(it->path()));
    if (std::string name = it->path().filename(); !name.starts_with('.') && !stray)
      names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

Stamp stamp_if_sound(const std::string& folder, const IndexRow& row) {
  Installed installed{folder, row.subfolder};
  RecordReader(row.record)(installed.manifest);
  if (installed.manifest.library.empty()) return Stamp::unknown();
  const auto path = library_path(installed);
  const Stamp stamp = Stamp::at(AT_FDCWD, path.c_str()).to_keep();
  return check_library_file(path) ? stamp : Stamp::unknown();
}

std::string rebuild_index(int descriptor, const std::string& folder, const IndexFile& old,
                          std::string_view key, bool scripts_too) {
  IndexFile index{key, Stamp::at(descriptor, "").to_keep()};
  const auto names = subfolders_of(folder, scripts_too);
  std::deque<std::string> records;
  std::string buffer;
  std::string all_parts;
  for (const auto& name : names) {
    const Stamp stamp = manifest_stamp(descriptor, name, buffer);
    const auto known = std::ranges::lower_bound(old.rows, std::string_view(name), {}, &IndexRow::subfolder);
    const auto parts_start = all_parts.size();
    IndexRow& row = index.rows.emplace_back(IndexRow{name});
    if (known != old.rows.end() && known->subfolder == name && known->stamp == stamp) {
      row = *known;
      all_parts += old.parts_of(row);
    } else if (stamp != Stamp{}) {
      row.stamp = stamp.to_keep();
      Result<Json> document;
      row.record = records.emplace_back(record_manifest(std::filesystem::path(folder) / name, document));
      if (document) all_parts += record_parts(*document);
      row.sound_library = stamp_if_sound(folder, row);
    }
    index.sound = index.sound && all_parts.size() > parts_start;
    row.parts_start = static_cast<std::uint32_t>(parts_start);
    row.parts_size = static_cast<std::uint32_t>(all_parts.size() - parts_start);
  }
  RecordWriter body;
  body(index);
  return sealed(body.bytes()) + all_parts;
}

}  // namespace

/// Compares a long index with the manifests themselves on a thread, which passed() then helps.
class FolderIndex::Check {
 public:
  Check(int folder, std::vector<IndexRow> rows)
      : folder_(folder), rows_(std::move(rows)), beside_([this] { work(); }) {}

  const std::vector<IndexRow>& rows() const { return rows_; }

  bool passed() {
    work();
    while (checked_ < rows_.size() && !stale_) std::this_thread::yield();
    return !stale_;
  }

 private:
  void work() {
    constexpr std::size_t batch = 8;
    std::string buffer;
    for (std::size_t first = 0; (first = next_.fetch_add(batch)) < rows_.size() && !stale_;) {
      const auto taken = std::span(rows_).subspan(first, std::min(batch, rows_.size() - first));
      for (const IndexRow& row : taken) {
        if (row.stamp != manifest_stamp(folder_, row.subfolder, buffer)) stale_ = true;
      }
      checked_ += taken.size();
    }
  }

  int folder_;
  std::vector<IndexRow> rows_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> checked_ = 0;
  std::atomic<bool> stale_ = false;
  SideThread beside_;
};

FolderIndex::FolderIndex(const ModuleFolder& folder, const std::filesystem::path& cache_folder,
                         Checking checking)
    : folder_(folder.path), pinned_(folder_) {
  const bool managed = folder.provenance == Provenance::installed;
  std::error_code unreadable;
  if (const auto real = managed ? std::filesystem::canonical(folder.path, unreadable) : ""; !real.empty())
    pinned_ = real;
  opened_ = Descriptor(::open(pinned_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!opened_) {
    fault_ = errno;
    return;
  }
  if (managed) ::flock(opened_.get(), LOCK_SH | LOCK_NB);
  const auto key = concat(TENON_VERSION, ' ', index_format, ' ', module_schema_text.size(), ' ', folder_);
  const auto file = cache_folder / concat("index/", fingerprint(key));
  IndexFile index = decode_index(map_cache(file, cached_), key);

  std::string buffer;
  const auto unchanged = [&](const IndexRow& row) {
    return row.stamp == manifest_stamp(opened_.get(), row.subfolder, buffer);
  };
  const bool same_names = index.stamp == Stamp::at(opened_.get(), "");
  const bool settled = same_names && folder.sealed && index.sound;
  if (!settled && same_names && checking == Checking::alongside && index.rows.size() >= rows_worth_a_thread) {
    check_ = std::make_unique<Check>(opened_.get(), std::move(index.rows));
  } else if (!settled && (!same_names || !std::ranges::all_of(index.rows, unchanged))) {
    rebuilt_ = rebuild_index(opened_.get(), pinned_, index, key, folder.provenance == Provenance::project);
    index = decode_index(rebuilt_, key);
    std::ignore = replace_file(file, rebuilt_, {.mode = 0600, .durable = false});
  }

  const auto& rows = check_ ? check_->rows() : index.rows;
  modules_.reserve(rows.size());
  for (const IndexRow& row : rows) {
    if (row.record.empty()) continue;
    RecordReader reader(row.record);
    modules_.push_back({pinned_, row.subfolder, index.parts_of(row), row.stamp, row.sound_library});
    reader(modules_.back().manifest);
  }
}

FolderIndex::~FolderIndex() = default;

bool FolderIndex::confirm() {
  return !check_ || check_->passed();
}

}  // namespace tenon::runtime
