#include "smtp_service.hpp"

#include "easy.hpp"
#include "tenon/contracts/smtp.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/permissions.hpp"
#include "tenon/support/url.hpp"

namespace tenon::http {
namespace {

Result<url::Authority> mail_server_in(std::string_view text) {
  for (const std::string_view scheme : {"smtp://", "smtps://"}) {
    if (!text.starts_with(scheme)) continue;
    if (auto server = url::parse_authority(trim(text.substr(scheme.size()), "/"))) return *server;
  }
  return fail(Code::validation, "the mail server's URL is not valid",
              "Write smtp://HOST:PORT or smtps://HOST:PORT, without a user or a path.");
}

/// Servers differ on what a lone CR or LF ends, so one could let a mail's text pass for commands.
bool has_only_whole_line_ends(std::string_view mail) {
  for (auto at = mail.find_first_of("\r\n"); at != std::string_view::npos;
       at = mail.find_first_of("\r\n", at + 2)) {
    if (mail.substr(at, 2) != "\r\n") return false;
  }
  return true;
}

Result<> check_mail(const smtp::Envelope& envelope, std::string_view mail) {
  if (!smtp::is_address(envelope.from) || !std::ranges::all_of(envelope.to, smtp::is_address))
    return fail(Code::validation, "a mail address is not valid", "Write it bare, such as ada@example.org.");
  if (mail.empty() || !has_only_whole_line_ends(mail))
    return fail(Code::validation, "the mail is empty, or has a lone CR or LF", "End each line with CRLF.");
  return {};
}

/// `refusal` is the server's last line that starts with 4 or 5.
Error explain_mail_failure(const std::string& server, CURLcode code, std::string_view refusal,
                           std::string_view detail) {
  const auto error = [&](Code kind, std::string_view cause, const char* hint) {
    return Error{kind, concat("the mail was not sent through ", server, ": ", printable(cause)), hint};
  };
  if (refusal.starts_with('4')) return error(Code::unavailable, refusal, "Try again later.");
  switch (code) {
    case CURLE_USE_SSL_FAILED:
      return error(Code::forbidden, "the server offers no TLS",
                   "Use a port with STARTTLS, or smtps://. On a network that you trust, set `tls` to none.");
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return error(Code::forbidden, concat("its certificate cannot be verified (", detail, ')'),
                   "Check the host's name. For a private authority, name its certificates in SSL_CERT_FILE.");
    case CURLE_LOGIN_DENIED:
      return error(Code::unauthorized, refusal.empty() ? "the sign-in failed" : refusal,
                   "Check the user's name and the password.");
    case CURLE_OPERATION_TIMEDOUT:
      return error(Code::timeout, "it took too long", "Check the scheme and the port, or try again.");
    default:
      if (!refusal.empty()) return error(Code::forbidden, refusal, "Check the addresses and the sign-in.");
      return error(Code::unavailable, detail, "Check the address, and that the server runs.");
  }
}

Result<> send_mail(const smtp::Envelope& envelope, Call& call) {
  TENON_CHECK(permit_network(call.info().caller));
  TENON_TRY(server, mail_server_in(envelope.url));
  TENON_CHECK(check_mail(envelope, call.bytes()));
  std::string_view unsent = call.bytes();
  std::string refusal;
  // It is not kept: a connection that has signed in belongs to this caller.
  const Line line = call.state<Connections>().take(envelope.url);
  Easy easy;
  easy.set(CURLOPT_URL, envelope.url.c_str());
  easy.set(CURLOPT_PROTOCOLS_STR, "smtp,smtps");
  easy.set(CURLOPT_PROXY, "");
  easy.set(CURLOPT_FORBID_REUSE, 1L);
  easy.set(CURLOPT_TIMEOUT_MS, static_cast<long>(envelope.timeout_ms));
  if (envelope.tls == smtp::Tls::required || (envelope.tls == smtp::Tls::remote && !server.is_loopback()))
    easy.set(CURLOPT_USE_SSL, static_cast<long>(CURLUSESSL_ALL));
  if (envelope.username) easy.set(CURLOPT_USERNAME, envelope.username->c_str());
  if (envelope.password) easy.set(CURLOPT_PASSWORD, envelope.password->c_str());
  easy.set(CURLOPT_MAIL_FROM, envelope.from.c_str());
  easy.set_list(CURLOPT_MAIL_RCPT, envelope.to);
  easy.set(CURLOPT_UPLOAD, 1L);
  easy.set(CURLOPT_READDATA, &unsent);
  easy.set(
      CURLOPT_READFUNCTION, +[](char* buffer, std::size_t /*one*/, std::size_t size, void* context) {
        auto& rest = *static_cast<std::string_view*>(context);
        const auto count = rest.copy(buffer, size);
        rest.remove_prefix(count);
        return count;
      });
  constexpr std::size_t most_refusal_bytes = 512;
  refusal.reserve(most_refusal_bytes);  // No exception may unwind through libcurl.
  easy.set(CURLOPT_HEADERDATA, &refusal);
  easy.set(
      CURLOPT_HEADERFUNCTION, +[](char* said, std::size_t /*one*/, std::size_t size, void* context) {
        if (const auto text = trim({said, size}); text.starts_with('4') || text.starts_with('5'))
          *static_cast<std::string*>(context) = text.substr(0, most_refusal_bytes);
        return size;
      });
  TENON_TRY(code, easy.perform(line.get(), call, [] { return std::chrono::milliseconds(1000); }));
  if (code == CURLE_OK) return {};
  return fail(explain_mail_failure(envelope.url, code, refusal,
                                   easy.detail().empty() ? curl_easy_strerror(code) : easy.detail()));
}

}  // namespace

void add_smtp_service(Module& module) {
  module.service(smtp::send_service, send_mail);
}

}  // namespace tenon::http
