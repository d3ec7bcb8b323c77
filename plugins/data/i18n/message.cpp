#include "message.hpp"

#include <unicode/messagepattern.h>
#include <unicode/msgfmt.h>

#include <set>

namespace tenon::i18n {
namespace {

icu::UnicodeString as_icu(const std::string& text) {
  return icu::UnicodeString::fromUTF8(text);
}

std::string as_text(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

icu::Formattable formattable(const Json& value) {
  if (value.is_number_float() ||
      (value.is_number_unsigned() && !std::in_range<std::int64_t>(value.get<std::uint64_t>())))
    return {value.get<double>()};
  if (value.is_number()) return {value.get<std::int64_t>()};
  return {as_icu(value.is_string() ? value.get<std::string>() : dump(value))};
}

}  // namespace

Result<std::vector<std::string>> arguments_of(const std::string& pattern) {
  UErrorCode status = U_ZERO_ERROR;
  UParseError where{};
  const icu::MessagePattern parsed(as_icu(pattern), &where, status);
  if (U_FAILURE(status) != 0) {
    return fail(Code::validation,
                status == U_DEFAULT_KEYWORD_MISSING
                    ? "a plural or a select lacks `other`"
                    : concat("it is no valid message, near character ", where.offset + 1),
                "Write it in ICU's MessageFormat, such as {count, plural, one {# file} other {# files}}.");
  }
  std::set<std::string> names;
  for (std::int32_t i = 0; i < parsed.countParts(); ++i) {
    if (parsed.getPartType(i) == UMSGPAT_PART_TYPE_ARG_START)
      names.insert(as_text(parsed.getSubstring(parsed.getPart(i + 1))));
  }
  return std::vector(names.begin(), names.end());
}

Result<std::string> format_message(const std::string& pattern, const std::string& tag,
                                   const Json& arguments) {
  TENON_TRY(needed, arguments_of(pattern));
  std::vector<icu::UnicodeString> names;
  std::vector<icu::Formattable> values;
  for (const auto& name : needed) {
    if (member(arguments, name).is_null())
      return fail(Code::validation, concat("it needs the argument '", name, "'"), "Pass it.");
    names.push_back(as_icu(name));
    values.push_back(formattable(arguments[name]));
  }
  UErrorCode status = U_ZERO_ERROR;
  const icu::MessageFormat message(as_icu(pattern), icu::Locale::forLanguageTag(tag, status), status);
  icu::UnicodeString text;
  message.format(names.data(), values.data(), static_cast<std::int32_t>(names.size()), text, status);
  if (U_SUCCESS(status) != 0) return as_text(text);
  return fail(Code::validation, concat("it cannot be formatted: ", u_errorName(status)),
              "Pass a number for each plural, number and date.");
}

}  // namespace tenon::i18n
