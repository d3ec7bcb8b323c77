// One transfer of libcurl's, with the options that every protocol gets.
#pragma once

#include <chrono>

#include "connections.hpp"
#include "tenon/call.hpp"

namespace tenon::http {

class Easy {
 public:
  /// Gives how long the transfer may now wait for the network, or the error that ends it.
  using Patience = std::function<Result<std::chrono::milliseconds>()>;

  Easy();
  Easy(const Easy&) = delete;
  Easy& operator=(const Easy&) = delete;
  ~Easy() = default;

  template <class Value>
  void set(CURLoption option, Value value) {
    if (curl_easy_setopt(handle_.get(), option, value) != CURLE_OK)
      throw std::runtime_error(concat("libcurl refuses its option ", static_cast<int>(option)));
  }
  void set_list(CURLoption option, const std::vector<std::string>& items);

  /// Runs it on this thread, until it ends or `call` is cancelled.
  Result<CURLcode> perform(CURLM* line, Call& call, const Patience& patience);

  CURL* get() const { return handle_.get(); }
  /// libcurl's words for a failure.
  std::string_view detail() const { return detail_.data(); }

 private:
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::vector<Owned<curl_slist>> lists_;
  Owned<CURL> handle_;
};

}  // namespace tenon::http
