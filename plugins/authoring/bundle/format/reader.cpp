#include "format/reader.hpp"

#include <archive_entry.h>

#include "format/platform.hpp"

namespace tenon::bundle {
namespace {

constexpr const char* fetch_again_hint =
    "Get the bundle again from its author. `tenon bundle pack` makes one.";
/// More than tar needs for one file's headers and padding, with the longest path.
constexpr std::uint64_t entry_overhead = 8192;
constexpr std::size_t most_manifest_bytes = std::size_t{8} << 20;

}  // namespace

Reader::Reader(const Call& call, Descriptor file, std::string shown)
    : call_(call),
      shown_(std::move(shown)),
      inflater_(std::move(file)),
      archive_(archive_read_new(), archive_read_free),
      buffer_(std::size_t{128} << 10, 0) {
  if (!archive_) throw std::bad_alloc();
}

Result<std::unique_ptr<Reader>> Reader::open(const Call& call, Descriptor file, std::string shown) {
  std::unique_ptr<Reader> reader(new Reader(call, std::move(file), std::move(shown)));
  TENON_CHECK(reader->read_head());
  return reader;
}

Result<std::unique_ptr<Reader>> Reader::open(const Call& call, const fs::path& file) {
  Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat status{};
  if (!opened || ::fstat(opened.get(), &status) != 0) return fail(system_error("read", file.native()));
  if (S_ISREG(status.st_mode)) return open(call, std::move(opened), file.native());
  return fail(Code::validation, concat(file.native(), " is not a bundle's file"),
              "Make one from a module's folder with `tenon bundle pack DIR -o FILE`.");
}

Error Reader::damaged(std::string_view cause) const {
  return {Code::validation, concat(shown_, " is damaged, or is no bundle: ", cause), fetch_again_hint};
}

Error Reader::fault() const {
  if (!inflated_)
    return inflated_.error().hint.empty() ? damaged(inflated_.error().message) : inflated_.error();
  const char* said = archive_error_string(archive_.get());
  return damaged(one_line(said != nullptr ? said : "it is cut short"));
}

Result<> Reader::advance() {
  while (true) {
    TENON_CHECK(call_.proceed());
    archive_entry* header = nullptr;
    const int outcome = archive_read_next_header(archive_.get(), &header);
    entry_.reset();
    if (outcome == ARCHIVE_EOF) return {};
    // A warning says that a name does not fit the locale. Its bytes are kept, and they are what counts.
    if (outcome != ARCHIVE_OK && outcome != ARCHIVE_WARN) return fail(fault());
    const char* path = archive_entry_pathname(header);
    std::string name = path != nullptr ? path : "";
    const bool folder = archive_entry_filetype(header) == AE_IFDIR;
    if (folder && name.ends_with('/')) name.pop_back();
    if (!stays_inside(name))
      return fail(damaged(concat("the path '", one_line(name), "' leaves its folder")));
    if (archive_entry_hardlink(header) != nullptr || (!folder && archive_entry_filetype(header) != AE_IFREG))
      return fail(damaged(concat("'", name, "' is a link or a device, which could lead outside its folder")));
    if (folder) continue;
    entry_ = std::move(name);
    return {};
  }
}

Result<std::string_view> Reader::next_piece() {
  TENON_CHECK(call_.proceed());
  const auto count = archive_read_data(archive_.get(), buffer_.data(), buffer_.size());
  if (count < 0) return fail(fault());
  return std::string_view(buffer_.data(), static_cast<std::size_t>(count));
}

Result<std::string> Reader::read_whole() {
  std::string text;
  while (text.size() <= most_index_bytes) {
    TENON_TRY(piece, next_piece());
    if (piece.empty()) return text;
    text += piece;
  }
  return fail(damaged(concat(*entry_, " is larger than ", most_index_bytes >> 20, " MiB")));
}

Result<> Reader::read_head() {
  const auto supply = [](archive* /*archive*/, void* context, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<Reader*>(context);
    const auto piece = self.inflater_.next();
    if (!piece) self.inflated_ = fail(piece.error());
    *bytes = piece.value_or("").data();
    return piece ? static_cast<la_ssize_t>(piece->size()) : ARCHIVE_FATAL;
  };
  inflater_.allow(2 * most_index_bytes);
  archive_read_support_format_tar(archive_.get());
  if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) return fail(fault());

  TENON_CHECK(advance());
  if (entry_ != index_name) return fail(damaged("it does not start with bundle.json"));
  TENON_TRY(text, read_whole());
  index_text_ = std::move(text);
  TENON_CHECK(advance());
  TENON_TRY(index, parse_document<Index>(index_text_, concat(shown_, ": ", index_name), fetch_again_hint));
  index_ = std::move(index);
  if (entry_ == signature_name) {
    TENON_TRY(signed_text, read_whole());
    TENON_TRY(given,
              parse_document<Signature>(signed_text, concat(shown_, ": ", signature_name), fetch_again_hint));
    if (!given.covers(index_text_)) return fail(damaged("its signature does not match, so it was altered"));
    signature_ = std::move(given);
    TENON_CHECK(advance());
  }
  auto checked = check_index(index_, size_limit(call_.instance()));
  if (!checked) checked.error().message.insert(0, shown_ + ": ");
  return checked;
}

Result<> Reader::read_file(const Build& build, const File& file, const Sink& sink) {
  const bool is_manifest = file.path == manifest_name;
  if (is_manifest && file.size > most_manifest_bytes)
    return fail(damaged(concat(*entry_, " is larger than ", most_manifest_bytes >> 20, " MiB")));
  inflater_.allow(file.size + entry_overhead);
  std::string& start = starts_[&file];
  Sha256 hash;
  for (std::uint64_t size = 0;;) {
    TENON_TRY(piece, next_piece());
    size += piece.size();
    if (size > file.size)
      return fail(damaged(concat(*entry_, " was altered: its size is more than the bundle declares")));
    if (piece.empty() && (size != file.size || hash.hex() != file.sha256))
      return fail(damaged(concat(*entry_, " was altered: it does not match its hash")));
    TENON_CHECK(sink(build, file, piece));
    if (piece.empty()) return {};
    hash.add(piece);
    start += is_manifest ? piece : piece.substr(0, elf_header_size - start.size());
  }
}

Result<> Reader::read_files(const Sink& sink) {
  std::map<std::string, std::pair<const Build*, const File*>> awaited;
  for (const Build& build : index_.modules) {
    for (const File& file : build.files) awaited.try_emplace(build.entry(file), &build, &file);
  }
  while (entry_) {
    const auto listed = awaited.extract(*entry_);
    if (!listed) return fail(damaged(concat("it was altered: its index does not list ", *entry_)));
    TENON_CHECK(read_file(*listed.mapped().first, *listed.mapped().second, sink));
    TENON_CHECK(advance());
  }
  // gzip's checksum comes after the archive's own end.
  for (auto rest = inflater_.next(); rest != ""; rest = inflater_.next()) {
    if (!rest) return fail(damaged(rest.error().message));
  }
  if (!awaited.empty()) return fail(damaged(concat(awaited.begin()->first, " is missing")));
  return check_builds();
}

Result<> Reader::check_builds() {
  for (const Build& build : index_.modules) {
    TENON_TRY(parsed, Manifest::parse(std::move(starts_[build.find(manifest_name)]),
                                      concat(shown_, ": ", build.folder(), '/', manifest_name)));
    TENON_CHECK(check_manifest(call_, parsed));
    TENON_CHECK(check_build(build, parsed, starts_[build.find(parsed.library)]));
    manifests_.emplace(&build, std::move(parsed));
  }
  return {};
}

}  // namespace tenon::bundle
