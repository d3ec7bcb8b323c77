#include "charset.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <memory>
#include <optional>

#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"

namespace tenon::fetching {
namespace {

/// `text` is in lower case. The label's letters cannot hold one of iconv's options.
std::string label_after(std::string_view text, std::string_view key) {
  const auto at = text.find(key);
  if (at == std::string_view::npos) return "";
  const auto rest = trim(text.substr(at + key.size()), " \t\r\n=\"'");
  return std::string(rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_:.")));
}

std::string declared_within(std::string_view body) {
  const std::string start = lower_case(body.substr(0, 8192));
  std::string label;
  if (start.starts_with("<?xml")) label = label_after(start.substr(0, start.find('>')), "encoding");
  for (auto at = start.find('<'); label.empty() && at != std::string::npos; at = start.find('<', at + 1)) {
    const auto rest = std::string_view(start).substr(at);
    if (rest.starts_with("<meta")) label = label_after(rest.substr(0, rest.find('>')), "charset");
    if (rest.starts_with("<!--")) at = std::min(start.find("-->", at), start.size());
  }
  // What could be read as ASCII is not UTF-16.
  return label.starts_with("utf-16") ? "utf-8" : label;
}

/// Browsers read these labels as a wider charset, and pages count on it.
std::string as_browsers_read(const std::string& label) {
  constexpr std::array<std::array<std::string_view, 2>, 7> wider{
      {{" iso-8859-1 iso8859-1 latin1 ascii us-ascii ", "windows-1252"},
       {" iso-8859-9 latin5 ", "windows-1254"},
       {" gb2312 gbk x-gbk ", "gb18030"},
       {" shift_jis shift-jis sjis x-sjis windows-31j ", "cp932"},
       {" euc-kr ks_c_5601-1987 ", "cp949"},
       {" big5 ", "big5-hkscs"},
       {" utf-16 ", "utf-16le"}}};
  for (const auto& [labels, charset] : wider) {
    if (contains(labels, concat(' ', label, ' '))) return std::string(charset);
  }
  return label;
}

/// Nothing for an unknown charset. A byte that it lacks becomes U+FFFD.
std::optional<std::string> converted(std::string& body, const std::string& charset) {
  iconv_t opened = ::iconv_open("UTF-8", charset.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, ::iconv_close);
  std::string text;
  std::array<char, 16384> buffer{};
  char* input = body.data();
  std::size_t left = body.size();
  for (bool flushed = false; !flushed;) {
    char* output = buffer.data();
    std::size_t room = buffer.size();
    flushed = left == 0;
    const bool stuck =
        ::iconv(opened, flushed ? nullptr : &input, &left, &output, &room) == static_cast<std::size_t>(-1) &&
        errno != E2BIG;
    text.append(buffer.data(), output);
    if (!stuck || left == 0) continue;
    text += "\uFFFD";
    ++input;
    --left;
  }
  return text;
}

}  // namespace

std::string decode_body(std::string body, std::string_view content_type, bool is_markup) {
  if (body.starts_with("\xFF\xFE") || body.starts_with("\xFE\xFF")) return decode_text(std::move(body));
  const bool marked = body.starts_with(byte_order_mark);
  if (marked) body.erase(0, byte_order_mark.size());
  for (const std::string& label : {marked ? "utf-8" : label_after(lower_case(content_type), "charset"),
                                   is_markup ? declared_within(body) : ""}) {
    if (auto text = label.empty() ? std::nullopt : converted(body, as_browsers_read(label)))
      return std::move(*text);
  }
  return is_utf8(body) ? body : converted(body, "windows-1252").value_or(as_utf8(body));
}

}  // namespace tenon::fetching
