// libcurl, and the connections that stay open between requests.
#pragma once

#include <curl/curl.h>

#include <deque>
#include <mutex>

#include "tenon/instance.hpp"

namespace tenon::http {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// A multi handle, which keeps its connections open. libcurl cannot share a connection between threads, so
/// each running request has a line of its own.
using Line = std::shared_ptr<CURLM>;

Result<> start_libcurl();

class Connections {
 public:
  /// The idle line that last served `origin`, or a new one.
  Line take(const std::string& origin);
  void give_back(std::string origin, Line line);

 private:
  std::mutex mutex_;
  std::deque<std::pair<std::string, Line>> idle_;  // Newest first.
};

}  // namespace tenon::http
