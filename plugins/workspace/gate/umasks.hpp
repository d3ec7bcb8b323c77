// The umasks of the threads that make files. Only /proc tells them, and to open that costs more than to read
// it.
#pragma once

#include <charconv>
#include <unordered_map>

#include "gate/requester.hpp"

namespace tenon::workspace {

class Umasks {
 public:
  mode_t of(pid_t thread, const Requester& requester) {
    constexpr std::size_t most_open = 16;
    constexpr std::string_view label = "\nUmask:\t";
    if (statuses_.size() == most_open) statuses_.clear();
    Descriptor& status = statuses_[thread];
    if (!status)
      status = Descriptor(::open(concat("/proc/", thread, "/status").c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 128> start{};
    const std::string_view text(start.data(),
                                std::max<ssize_t>(0, ::pread(status.get(), start.data(), start.size(), 0)));
    mode_t mask = 0;
    if (const auto at = text.find(label); at != std::string_view::npos) {
      std::from_chars(text.data() + at + label.size(), text.data() + text.size(), mask, 8);
      return mask;
    }
    // That thread has ended, and another has its number.
    status.close();
    return requester.umask();
  }

 private:
  std::unordered_map<pid_t, Descriptor> statuses_;
};

}  // namespace tenon::workspace
