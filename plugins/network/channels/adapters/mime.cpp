#include "adapters/mime.hpp"

#include "tenon/contracts/smtp.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/hex.hpp"

namespace tenon::channels {
namespace {

/// In a phrase, such as a name, punctuation is syntax too.
std::string header_text(std::string text, bool is_phrase) {
  // Some readers decode first and look for line ends afterwards, so none is even encoded.
  std::ranges::replace_if(text, [](unsigned char it) { return it < ' ' || it == 0x7F; }, ' ');
  std::string_view rest = trim(text);
  const bool plain = std::ranges::none_of(rest, [](unsigned char it) { return it > '~'; }) &&
                     !contains(rest, "=?") &&
                     (!is_phrase || rest.find_first_of("()<>[]:;@\\,.\"") == std::string_view::npos);
  if (plain && rest.size() <= 66) return std::string(rest);
  std::vector<std::string> words;
  while (!rest.empty()) {
    // A word holds whole characters, and its line at most 76.
    const auto piece = rest.substr(0, std::max<std::size_t>(utf8_prefix(rest, 39).size(), 1));
    words.push_back(concat("=?UTF-8?B?", base64(piece), "?="));
    rest.remove_prefix(piece.size());
  }
  return join(words, "\r\n ");
}

/// It ends in a line break, which is a soft one unless the text has one there.
std::string quoted_printable(std::string_view text) {
  std::string encoded;
  const auto lines = split(text, '\n');
  for (const auto& whole : lines) {
    const bool last = &whole == &lines.back();
    const auto line = whole.substr(0, whole.size() - (!last && whole.ends_with('\r') ? 1 : 0));
    std::size_t column = 0;
    for (const char& letter : line) {
      if (column > 72) encoded += "=\r\n";
      if (column > 72) column = 0;
      const bool plain =
          (letter > ' ' && letter <= '~' && letter != '=') || (letter == ' ' && &letter != &line.back());
      encoded += plain ? concat(letter) : hex_escape('=', letter);
      column += plain ? 1 : 3;
    }
    if (!last || !line.empty()) encoded += last ? "=\r\n" : "\r\n";
  }
  return encoded;
}

std::string text_part(std::string_view subtype, std::string_view text) {
  return concat("Content-Type: text/", subtype,
                "; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n",
                quoted_printable(text));
}

/// In English whatever the locale.
std::string mail_date(std::int64_t time_ms) {
  const std::string utc = utc_text(time_ms);
  const auto month = std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec")
                         .substr(3 * (std::stoul(utc.substr(5, 2)) - 1), 3);
  return concat(utc.substr(8, 2), ' ', month, ' ', utc.substr(0, 4), ' ', utc.substr(11, 8), " +0000");
}

}  // namespace

std::string message_id_of(const Author& author, const std::string& id) {
  return id + author.address.substr(author.address.find('@'));
}

std::string compose_mail(const Author& author, const Message& message, const std::string& id,
                         std::int64_t time_ms) {
  std::string mail;
  const auto header = [&](std::string_view name, std::string_view value) {
    mail += concat(name, ": ", value, "\r\n");
  };
  const std::string name = header_text(author.name, true);
  header("From", name.empty() ? author.address : concat(name, "\r\n <", author.address, '>'));
  header("To", message.to);
  if (message.subject) header("Subject", header_text(*message.subject, false));
  header("Date", mail_date(time_ms));
  header("Message-ID", concat('<', message_id_of(author, id), '>'));
  if (message.in_reply_to) {
    header("Auto-Submitted",
           "auto-replied");  // So that no out-of-office notice answers it, and wakes another run.
    if (const auto earlier = trim(*message.in_reply_to, "<>"); smtp::is_address(earlier)) {
      for (const char* field : {"In-Reply-To", "References"}) header(field, concat('<', earlier, '>'));
    }
  }
  header("MIME-Version", "1.0");
  if (!message.html) return mail + text_part("plain", message.text);
  // Quoted-printable never has "=_".
  const std::string boundary = "=_" + id;
  header("Content-Type", concat("multipart/alternative; boundary=\"", boundary, '"'));
  return concat(mail, "\r\n--", boundary, "\r\n", text_part("plain", message.text), "\r\n--", boundary,
                "\r\n", text_part("html", *message.html), "\r\n--", boundary, "--\r\n");
}

}  // namespace tenon::channels
