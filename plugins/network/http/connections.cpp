#include "connections.hpp"

namespace tenon::http {
namespace {

constexpr std::size_t most_idle_lines = 32;

}  // namespace

Result<> start_libcurl() {
  const auto code = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (code == CURLE_OK) return {};
  return fail(Code::internal, concat("cannot start libcurl: ", curl_easy_strerror(code)),
              "Check the system's OpenSSL configuration.");
}

Line Connections::take(const std::string& origin) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(idle_, origin, &std::pair<std::string, Line>::first);
  if (found != idle_.end()) {
    Line line = std::move(found->second);
    idle_.erase(found);
    return line;
  }
  Line line(curl_multi_init(), curl_multi_cleanup);
  if (!line) throw std::bad_alloc();
  return line;
}

void Connections::give_back(std::string origin, Line line) {
  Line oldest;  // It closes its connections after the lock is released.
  const std::scoped_lock lock(mutex_);
  idle_.emplace_front(std::move(origin), std::move(line));
  if (idle_.size() <= most_idle_lines) return;
  oldest = std::move(idle_.back().second);
  idle_.pop_back();
}

}  // namespace tenon::http
