// Whether a URL is fetched unasked, asked about or refused. It contacts nothing.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/http.hpp"
#include "tenon/contracts/policy.hpp"

namespace tenon::fetching {

inline constexpr std::string_view listing_hint =
    "Use a public address. The user can list a host under permissions.fetch.allowHosts.";

struct UrlRuling {
  policy::Part part;
  std::string host;
  /// What the request must keep to.
  http::Reach reach;
  /// An approval then holds for the host, and not for this URL alone.
  bool asks_once = false;
  /// Where it denies.
  Error refusal;
};

Result<UrlRuling> rule_on(const std::string& url, const Call& call);

}  // namespace tenon::fetching
