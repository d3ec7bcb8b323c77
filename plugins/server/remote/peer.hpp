// The server, as requests need it.
#pragma once

#include "tenon/contracts/api.hpp"
#include "tenon/contracts/http.hpp"
#include "tenon/contracts/remotes.hpp"

namespace tenon::remote {

struct Peer {
  std::string url;
  std::string key;

  http::Request request(std::string method, std::string_view path) const {
    return {.method = std::move(method),
            .url = concat(url, path),
            .headers = {{"Authorization", "Bearer " + key}, {"Content-Type", "application/json"}},
            .max_redirects = 0};
  }

  /// For a response that is not the expected one: the server's own error, where it sent one.
  Error refusal(int status, std::string_view body) const {
    const Json sent = parse_json(body).value_or(Json());
    if (member(member(sent, "error"), "code").is_string()) return error_from_json(sent["error"]);
    return {Code::unavailable, concat(url, " did not answer as Tenon does, but with status ", status),
            "Check the URL, and that `tenon serve` runs there."};
  }
};

}  // namespace tenon::remote
