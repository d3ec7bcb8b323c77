#include "connections.hpp"

#include <dlfcn.h>

namespace tenon::http {
namespace {

constexpr std::size_t most_idle_lines = 32;

}  // namespace

Result<const Libcurl*> Connections::libcurl() {
  const std::scoped_lock lock(mutex_);
  if (libcurl_ != nullptr) return libcurl_;
  const auto file = instance_.folder() / TENON_LIBCURL_FILE;
  void* library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  const auto* table = library == nullptr ? nullptr : static_cast<Libcurl*>(::dlsym(library, "tenon_libcurl"));
  if (table == nullptr) {
    return fail(Code::internal, concat("cannot load libcurl: ", ::dlerror()),
                "Install libcurl, which is libcurl4 on Debian.");
  }
  if (const auto code = table->global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK) {
    return fail(Code::internal, concat("cannot start libcurl: ", table->easy_strerror(code)),
                "Check the system's OpenSSL configuration.");
  }
  return libcurl_ = table;
}

Line Connections::take(const std::string& origin) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(idle_, origin, &std::pair<std::string, Line>::first);
  if (found != idle_.end()) {
    Line line = std::move(found->second);
    idle_.erase(found);
    return line;
  }
  Line line(libcurl_->multi_init(), libcurl_->multi_cleanup);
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
