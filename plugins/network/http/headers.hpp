// The rules for a request's method and headers, and the reading of a response's.
#pragma once

#include "tenon/contracts/http.hpp"

namespace tenon::http {

/// Refuses what could end a line or change how the message is framed.
Result<> check_method_and_headers(const Request& request);

/// For a redirect to another origin. Any header could be a key, so only those known to be harmless stay.
void drop_credentials(Headers& headers);
/// For a redirect that turns the request into a GET.
void drop_body_headers(Headers& headers);

/// The lines that make libcurl send these headers, and none of the defaults that would surprise a caller.
std::vector<std::string> header_lines(const Headers& headers);

/// Takes a response's lines up to its body. Interim responses, such as 103, are passed over.
class HeadReader {
 public:
  void take(std::string_view line);

  bool complete() const { return complete_; }
  Head& head() { return head_; }

 private:
  Head head_;
  std::string* last_ = nullptr;
  bool complete_ = false;
};

}  // namespace tenon::http
