#include "sources/download.hpp"

#include <charconv>
#include <chrono>

#include "format/index.hpp"
#include "store/disk.hpp"
#include "tenon/contracts/http.hpp"

namespace tenon::bundle {
namespace {

/// What tar and gzip may add to files that do not compress.
constexpr std::uint64_t packing_overhead = std::uint64_t{16} << 20;

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1 << 20) return concat((bytes + 1023) >> 10, " KiB");
  return concat(bytes >> 20, '.', ((bytes & 0xFFFFF) * 10) >> 20, " MiB");
}

/// Tells of a download at its start, each second, and at its end.
class Progress {
 public:
  Progress(const Call& call, std::string_view shown) : call_(call) { tell(concat("Downloading ", shown)); }

  void expect(std::string_view length) {
    std::from_chars(length.data(), length.data() + length.size(), total_);
  }
  void add(std::size_t bytes) {
    received_ += bytes;
    if (std::chrono::steady_clock::now() - told_ < std::chrono::seconds(1)) return;
    tell(concat(
        "  ", size_text(received_),
        total_ < received_ ? "" : concat(" of ", size_text(total_), " (", received_ * 100 / total_, "%)")));
  }
  void end() { tell(concat("Downloaded ", size_text(received_))); }

 private:
  void tell(const std::string& message) {
    Json event{{"type", "progress"}, {"message", message}, {"bytes", received_}};
    if (total_ > 0) event["total"] = total_;
    call_.emit(event);
    told_ = std::chrono::steady_clock::now();
  }

  const Call& call_;
  std::uint64_t received_ = 0;
  std::uint64_t total_ = 0;
  std::chrono::steady_clock::time_point told_;
};

Result<Descriptor> nameless_file(const fs::path& folder) {
  TENON_CHECK(make_folders(folder));
  Descriptor file(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (file) return file;
  const auto name = folder / concat("download-", random_token());
  file = Descriptor(::open(name.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
  if (!file) return fail(system_error("write", folder.native()));
  ::unlink(name.c_str());
  return file;
}

Error refused_download(std::string_view shown, int status) {
  const auto message = concat("cannot download ", shown, ": the server answered ", status);
  if (status == 401 || status == 403)
    return {Code::unauthorized, message,
            "Put a user and password in the URL, or download the file yourself."};
  if (status == 404 || status == 410) return {Code::not_found, message, "Check the URL."};
  return {Code::unavailable, message, "Try again later, or check the URL."};
}

}  // namespace

std::string shown_url(const std::string& url) {
  const std::string recorded = recorded_source(url, "/");
  return one_line(recorded.substr(0, recorded.find_first_of("?#")));
}

Result<Descriptor> download(const Call& call, const std::string& url) {
  const std::string shown = shown_url(url);
  TENON_TRY(file, nameless_file(call.instance().cache_folder()));
  const auto limit = size_limit(call.instance());
  std::uint64_t size = 0;
  Progress progress(call, shown);
  const auto on_head = [&](const http::Head& head) -> Result<> {
    if (head.status != 200) return fail(refused_download(shown, head.status));
    progress.expect(head.header("content-length"));
    return {};
  };
  const auto on_body = [&](std::string_view bytes) -> Result<> {
    size += bytes.size();
    if (size > limit + packing_overhead) return fail(over_size_limit(shown, limit));
    progress.add(bytes.size());
    return write_all(file.get(), bytes, "the download");
  };
  // Some servers label a gzip file as gzip-encoded, and decoding that would change it.
  TENON_CHECK(http::stream(call, {.url = url, .decompress = false}, {on_head, on_body}));
  progress.end();
  ::lseek(file.get(), 0, SEEK_SET);
  return std::move(file);
}

}  // namespace tenon::bundle
