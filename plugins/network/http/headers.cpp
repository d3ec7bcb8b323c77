#include "headers.hpp"

#include <charconv>

namespace tenon::http {
namespace {

/// RFC 9110, section 5.6.2.
bool is_token(std::string_view text) {
  return !text.empty() && lower_case(text).find_first_not_of(
                              "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~") == std::string::npos;
}

bool is_control(unsigned char byte) {
  return (byte < ' ' && byte != '\t') || byte == 0x7F;
}

}  // namespace

Result<> check_method_and_headers(const Request& request) {
  if (!is_token(request.method) || lower_case(request.method) == "connect")
    return fail(Code::validation, "the method is not valid", "Use one such as GET or POST.");
  for (const auto& [name, value] : request.headers) {
    // A wrong name is not shown: it may be a whole line, with its key.
    if (!is_token(name)) {
      return fail(Code::validation, "a header's name is not valid",
                  "Use letters, digits and hyphens, with no colon or space.");
    }
    if (std::ranges::any_of(value, is_control)) {
      return fail(Code::validation, concat("the header ", name, " holds a line break or a control character"),
                  "Take it out. A key that was read from a file may end in a newline.");
    }
    if (has(std::array{"content-length", "transfer-encoding", "upgrade"}, lower_case(name))) {
      return fail(Code::validation, concat("the header ", name, " cannot be set"),
                  "Leave it out: the http module frames the message.");
    }
  }
  return {};
}

void drop_credentials(Headers& headers) {
  constexpr std::array harmless{"accept",           "accept-encoding", "accept-language", "cache-control",
                                "content-encoding", "content-type",    "range",           "user-agent"};
  std::erase_if(headers, [&](const auto& header) { return !has(harmless, lower_case(header.first)); });
}

void drop_body_headers(Headers& headers) {
  std::erase_if(headers, [](const auto& header) { return lower_case(header.first).starts_with("content-"); });
}

std::vector<std::string> header_lines(const Headers& headers) {
  // To libcurl, "Name:" takes a header away and "Name;" sends an empty one.
  std::vector<std::string> lines;
  for (const auto& [name, value] : headers)
    lines.push_back(trim(value).empty() ? name + ';' : concat(name, ": ", trim(value)));
  for (const std::string_view unwanted : {"content-type", "expect"}) {
    if (std::ranges::none_of(headers,
                             [&](const auto& header) { return lower_case(header.first) == unwanted; }))
      lines.push_back(concat(unwanted, ':'));
  }
  return lines;
}

void HeadReader::take(std::string_view line) {
  const auto text = trim(line);
  if (head_.status == 0) {
    const auto code = trim(text.substr(std::min(text.find(' '), text.size())));
    std::from_chars(code.data(), code.data() + code.size(), head_.status);
  } else if (line.starts_with(' ') || line.starts_with('\t')) {
    if (last_ != nullptr) *last_ += concat(' ', text);
  } else if (text.empty()) {
    last_ = nullptr;
    complete_ = head_.status >= 200;
    if (!complete_) head_ = {};
  } else if (const auto colon = text.find(':'); colon != std::string_view::npos) {
    const auto [header, first] = head_.headers.try_emplace(lower_case(trim(text.substr(0, colon))));
    last_ = &header->second;
    *last_ += concat(first ? "" : header->first == "set-cookie" ? "\n" : ", ", trim(text.substr(colon + 1)));
  }
}

}  // namespace tenon::http
