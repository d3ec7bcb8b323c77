#include "failures.hpp"

#include <cstdlib>

namespace tenon::http {
namespace {

std::string proxy_advice(const Address& address) {
  for (const char* name : {address.secure() ? "https_proxy" : "http_proxy",
                           address.secure() ? "HTTPS_PROXY" : "", "all_proxy", "ALL_PROXY"}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0')
      return concat(" Check the proxy in ", name, ", or add the host to no_proxy.");
  }
  return {};
}

}  // namespace

Error explain_failure(CURL* transfer, CURLcode code, const Address& address, std::string_view detail) {
  const auto error = [&](Code kind, std::string_view cause, std::string_view hint) {
    return Error{kind, concat("the request to ", address.origin, " failed: ", cause),
                 concat(hint, kind == Code::validation ? "" : proxy_advice(address))};
  };
  long tunnel = 0;
  long number = 0;
  curl_easy_getinfo(transfer, CURLINFO_HTTP_CONNECTCODE, &tunnel);
  curl_easy_getinfo(transfer, CURLINFO_OS_ERRNO, &number);
  if (tunnel >= 300) {
    return error(tunnel == 407  ? Code::unauthorized
                 : tunnel < 500 ? Code::forbidden
                                : Code::unavailable,
                 concat("the proxy answered ", tunnel), "The proxy must let this host through.");
  }
  switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
      return error(Code::unavailable, "its name was not found", "Check the name and the network.");
    case CURLE_COULDNT_RESOLVE_PROXY:
      return error(Code::unavailable, "the proxy's address is wrong or was not found", "Check the network.");
    case CURLE_COULDNT_CONNECT:
      return error(
          Code::unavailable,
          number == 0 ? "cannot connect"
                      : concat("cannot connect: ", std::generic_category().message(static_cast<int>(number))),
          "Check the address, and that the server runs.");
    case CURLE_OPERATION_TIMEDOUT:
      return error(Code::timeout, "connecting took too long", "Check the network, or allow it more time.");
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return error(Code::forbidden, concat("its certificate cannot be verified (", detail, ')'),
                   "Check the host's name. For a private authority, name its certificates in SSL_CERT_FILE.");
    case CURLE_SSL_CONNECT_ERROR:
      return error(Code::unavailable, concat("TLS did not start (", detail, ')'),
                   "Check that the server speaks https on that port.");
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_HTTP2_STREAM:
      return error(Code::unavailable, "the connection ended before the response did", "Try again.");
    case CURLE_BAD_CONTENT_ENCODING:
      return error(Code::unavailable, "its body cannot be decompressed",
                   "Try again, or turn decompress off.");
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
      return error(Code::unavailable, "the answer is not HTTP", "Check the scheme and the port.");
    case CURLE_URL_MALFORMAT:
      return error(Code::validation, "the URL is not valid", "Correct it.");
    default:
      return error(Code::unavailable, curl_easy_strerror(code), "Try again.");
  }
}

}  // namespace tenon::http
