// Keeps a command's output within limits.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "notes.hpp"

namespace tenon::sandbox {

/// The start and the end of a stream, where a command says what it does and how that went.
class Excerpt {
 public:
  explicit Excerpt(std::size_t limit) : head_size_(limit / 2), tail_size_(limit - limit / 2) {}

  void append(std::string_view bytes) {
    total_ += bytes.size();
    const std::size_t room = std::min(head_size_ - head_.size(), bytes.size());
    head_ += bytes.substr(0, room);
    tail_ += bytes.substr(room);
    if (tail_.size() > 2 * tail_size_) tail_.erase(0, tail_.size() - tail_size_);
  }

  std::uint64_t total() const { return total_; }
  bool truncated() const { return total_ > head_size_ + tail_size_; }

  /// All of it, byte for byte, or its two ends around a line that says how much is missing.
  std::string text() const { return text(head_size_ + tail_size_); }
  /// The same within a smaller limit.
  std::string text(std::size_t limit) const {
    std::string kept = head_ + tail_;
    if (total_ <= limit) return kept;
    const std::string_view ends = kept;
    return concat(ends.substr(0, limit / 2), "\n[", total_ - limit, " bytes left out]\n",
                  ends.substr(ends.size() - (limit - limit / 2)));
  }

 private:
  std::size_t head_size_;
  std::size_t tail_size_;
  std::uint64_t total_ = 0;
  std::string head_;
  std::string tail_;
};

/// Takes the output of a job, and stops one that writes without end.
struct Capture {
  Excerpt out;
  Excerpt err;

  Capture(Job& job, Notes& notes, const Settings& settings, std::size_t limit) : out(limit), err(limit) {
    job.on_notice = [&notes](std::string_view message, std::string_view hint) { notes.add(message, hint); };
    job.on_output = [this, &notes, most = settings.max_output_mib](Stream stream, std::string_view bytes) {
      const auto within_limit = [&] { return out.total() + err.total() <= most << 20; };
      if (!within_limit()) return false;
      notes.observe(stream, bytes);
      (stream == Stream::out ? out : err).append(bytes);
      if (within_limit()) return true;
      notes.add(concat("the command wrote more than ", most, " MiB, so it was stopped"),
                "Send the output to a file, or raise the setting sandbox.maxOutputMiB.");
      return false;
    };
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  bool truncated() const { return out.truncated() || err.truncated(); }
};

}  // namespace tenon::sandbox
