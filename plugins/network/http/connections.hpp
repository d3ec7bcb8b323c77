// libcurl, loaded by the first request, and the connections that stay open between requests.
#pragma once

#include <deque>
#include <mutex>

#include "libcurl/table.h"
#include "tenon/instance.hpp"

namespace tenon::http {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// A multi handle, which keeps its connections open. libcurl cannot share a connection between threads, so
/// each running request has a line of its own.
using Line = std::shared_ptr<CURLM>;

class Connections {
 public:
  explicit Connections(const Instance& instance) : instance_(instance) {}

  Result<const Libcurl*> libcurl();

  /// The idle line that last served `origin`, or a new one. Only after libcurl() has succeeded.
  Line take(const std::string& origin);
  void give_back(std::string origin, Line line);

 private:
  const Instance& instance_;
  std::mutex mutex_;
  const Libcurl* libcurl_ = nullptr;
  std::deque<std::pair<std::string, Line>> idle_;  // Newest first.
};

}  // namespace tenon::http
