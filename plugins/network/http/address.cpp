#include "address.hpp"

namespace tenon::http {

Result<Address> Address::parse(const std::string& text, const Address* base) {
  const Owned<CURLU> parsed(curl_url(), curl_url_cleanup);
  if (!parsed) throw std::bad_alloc();
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* value = nullptr;
    curl_url_get(parsed.get(), which, &value, flags);
    const Owned<void> kept(value, curl_free);
    return std::string(value == nullptr ? "" : value);
  };

  unsigned flags = CURLU_NON_SUPPORT_SCHEME;
  if (base != nullptr) {
    curl_url_set(parsed.get(), CURLUPART_URL, base->url.c_str(), 0);
    flags |= CURLU_ALLOW_SPACE | CURLU_URLENCODE;
  }
  const auto fault = text.find('\0') == std::string::npos
                         ? curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(), flags)
                         : CURLUE_MALFORMED_INPUT;
  const char* hint = "Use a URL such as https://example.org/path, with spaces written as %20.";
  if (fault != CURLUE_OK)
    return fail(Code::validation, concat("the URL is not valid: ", curl_url_strerror(fault)), hint);
  const auto scheme = part(CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https")
    return fail(Code::validation, "the URL starts with neither http:// nor https://", hint);

  Address address{.url = part(CURLUPART_URL),
                  .host = lower_case(part(CURLUPART_HOST)),
                  .port = part(CURLUPART_PORT, CURLU_DEFAULT_PORT)};
  address.origin = concat(scheme, "://", address.host, ':', address.port);
  for (const auto secret : {CURLUPART_USER, CURLUPART_PASSWORD})
    curl_url_set(parsed.get(), secret, nullptr, 0);
  address.without_user = part(CURLUPART_URL);
  return address;
}

}  // namespace tenon::http
