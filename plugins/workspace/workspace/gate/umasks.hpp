// The umasks of the threads that make files. Only /proc tells them, and to open that costs more than to read
// it.
#pragma once

#include <unordered_map>

#include "gate/requester.hpp"
#include "tenon/support/number.hpp"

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
    if (const auto at = text.find(label); at != std::string_view::npos)
      return parse_number<mode_t>(text.substr(at + label.size(), 4), 8).value_or(077);
    // That thread has ended, and another has its number.
    status.close();
    return requester.umask();
  }

 private:
  std::unordered_map<pid_t, Descriptor> statuses_;
};

}  // namespace tenon::workspace
