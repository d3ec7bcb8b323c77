#include "format/inflater.hpp"

namespace tenon::bundle {
namespace {

constexpr std::size_t piece_size = std::size_t{128} << 10;
constexpr int gzip_only = 16 + MAX_WBITS;

}  // namespace

Inflater::Inflater(Descriptor file) : file_(std::move(file)), input_(piece_size, 0), output_(piece_size, 0) {
  if (inflateInit2(&stream_, gzip_only) != Z_OK) throw std::bad_alloc();
}

Result<bool> Inflater::refill() {
  while (stream_.avail_in == 0) {
    const auto count = ::read(file_.get(), input_.data(), input_.size());
    if (count == 0) return false;
    if (count < 0 && errno != EINTR) return fail(system_error("read", "it"));
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = static_cast<uInt>(std::max<ssize_t>(count, 0));
  }
  return true;
}

Result<std::string_view> Inflater::next() {
  stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
  stream_.avail_out = piece_size;
  while (stream_.avail_out == piece_size) {
    TENON_TRY(more, refill());
    if (ended_ && more) return fail(Code::validation, "other data follows its end");
    if (ended_) break;
    // No checksum covers the rest of the header, so it has one form: no name, no time, and Unix.
    constexpr std::string_view header("\x1f\x8b\x08\0\0\0\0\0\0\x03", 10);
    const auto start =
        std::string_view(input_).substr(0, std::min<std::size_t>(stream_.avail_in, header.size()));
    if (stream_.total_in == 0 && start.starts_with(header.substr(0, 2)) && !header.starts_with(start))
      return fail(Code::validation, "its gzip header was altered");
    const int outcome = ::inflate(&stream_, Z_NO_FLUSH);
    ended_ = outcome == Z_STREAM_END;
    if (outcome == Z_BUF_ERROR) return fail(Code::validation, "it is cut short");
    if (outcome != Z_OK && !ended_) {
      return fail(Code::validation,
                  stream_.total_in <= 2 ? "it is no gzip file" : "its compressed data was altered");
    }
  }
  if (stream_.total_out > allowed_)
    return fail(Code::validation, "its unpacked size is more than it declares");
  return std::string_view(output_.data(), piece_size - stream_.avail_out);
}

}  // namespace tenon::bundle
