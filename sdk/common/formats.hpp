// The values of JSON Schema's "format" that an input is checked for.
#pragma once

#include <array>
#include <string_view>

namespace tenon {

struct StringFormat {
  std::string_view name;
  std::string_view example;
  /// Joined, they are a pattern for the whole string.
  std::array<std::string_view, 3> parts;
};

namespace detail {
inline constexpr std::string_view date_pattern =
    R"((?:[0-9]{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31))"
    R"(|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29))";
inline constexpr std::string_view time_pattern =
    R"((?:[01][0-9]|2[0-3]):[0-5][0-9]:(?:[0-5][0-9]|60)(?:\.[0-9]+)?(?:[Zz]|[+-](?:[01][0-9]|2[0-3]):[0-5][0-9]))";
inline constexpr std::string_view host_pattern =
    R"((?=.{1,253}$)[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?(?:\.[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?)*)";
inline constexpr std::string_view ipv4_pattern =
    R"((?:(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9]))";
}  // namespace detail

inline constexpr auto checked_formats = std::to_array<StringFormat>({
    {"date", "2030-01-31", {detail::date_pattern}},
    {"time", "09:30:00Z", {detail::time_pattern}},
    {"date-time", "2030-01-31T09:30:00Z", {detail::date_pattern, "[Tt ]", detail::time_pattern}},
    {"duration",
     "PT90M",
     {R"(P(?:[0-9]+W|(?=.)(?:[0-9]+Y)?(?:[0-9]+M)?(?:[0-9]+D)?(?:T(?=.)(?:[0-9]+H)?(?:[0-9]+M)?(?:[0-9]+(?:\.[0-9]+)?S)?)?))"}},
    {"email",
     "ada@example.org",
     {R"([A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+(?:\.[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+)*@)", detail::host_pattern}},
    {"hostname", "example.org", {detail::host_pattern}},
    {"ipv4", "192.0.2.1", {detail::ipv4_pattern}},
    {"ipv6",
     "2001:db8::1",
     {R"((?:(?=(?:[^:]*:){7}[^:.]*$|(?:[^:]*:){6}[^:]*\.[^:]*$)(?!.*::)|(?=.*::)(?!.*::.*::)(?!.*:::)(?!(?::*[^:]+(?=:|$)){8})))"
      R"((?:::|(?!:))(?:[0-9A-Fa-f]{1,4}::?)*(?:[0-9A-Fa-f]{1,4}|(?<=::)|)",
      detail::ipv4_pattern, ")"}},
    {"uri", "https://example.org/", {R"([A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20\x7F"<>\\]*)"}},
    {"uuid",
     "123e4567-e89b-42d3-a456-426614174000",
     {R"([0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12})"}},
});

/// Those that have a meaning to the command line.
inline constexpr std::array own_formats{"path", "tool-name", "module-name"};

inline const StringFormat* checked_format(std::string_view name) {
  for (const StringFormat& format : checked_formats) {
    if (format.name == name) return &format;
  }
  return nullptr;
}

}  // namespace tenon
