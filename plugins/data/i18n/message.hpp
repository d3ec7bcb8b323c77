// ICU's MessageFormat.
#pragma once

#include "tenon/json.hpp"

namespace tenon::i18n {

/// The names of a pattern's arguments, in order and once each. An error says what is wrong with it.
Result<std::vector<std::string>> arguments_of(const std::string& pattern);

/// `tag` gives the plural rules and the forms of numbers and dates. It shares nothing between calls.
Result<std::string> format_message(const std::string& pattern, const std::string& tag, const Json& arguments);

}  // namespace tenon::i18n
