// Mail through a server. It only sends.

#include "tenon/contracts/smtp.hpp"

#include "adapters/mime.hpp"
#include "contributions.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::channels {
namespace {

struct SmtpSettings {
  std::string url;
  std::string from;
  std::string from_name;
  smtp::Tls tls = smtp::Tls::remote;
  std::optional<std::string> username;
  std::string password_env = "SMTP_PASSWORD";
  static constexpr auto fields =
      tenon::fields(field("url", &SmtpSettings::url).pattern("^smtps?://"),
                    field("from", &SmtpSettings::from, "A bare address"),
                    field("fromName", &SmtpSettings::from_name).defaulted(),
                    field("tls", &SmtpSettings::tls).defaulted(), field("username", &SmtpSettings::username),
                    field("passwordEnv", &SmtpSettings::password_env).defaulted());
};

Result<Sent> mail_message(const Sending& sending, Call& call) {
  TENON_TRY(settings, decode<SmtpSettings>(sending.channel.settings));
  for (const auto& address : {settings.from, sending.message.to}) {
    if (smtp::is_address(address)) continue;
    return fail(Code::validation, concat("'", printable(address), "' is not a mail address"),
                "Give exactly one, bare and in ASCII, such as ada@example.org.");
  }
  smtp::Envelope envelope{settings.url, settings.from, {sending.message.to}, settings.tls, settings.username};
  if (settings.username) {
    const char* password = std::getenv(settings.password_env.c_str());
    if (password == nullptr)
      return fail(Code::unauthorized, "there is no password for the mail server",
                  concat("Set ", settings.password_env, '.'));
    envelope.password = password;
  }
  const Author author{settings.from, settings.from_name};
  TENON_CHECK(smtp::send(call, envelope, compose_mail(author, sending.message, sending.id, now_ms())));
  return Sent{message_id_of(author, sending.id)};
}

}  // namespace

void add_smtp_adapter(Module& module) {
  adapter(module, sender_kind, "smtp",
          {.subjects = true, .html = true, .settings_schema = schema_of<SmtpSettings>()}, mail_message);
}

}  // namespace tenon::channels
