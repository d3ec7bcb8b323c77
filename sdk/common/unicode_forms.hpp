// Unicode's normal forms. Whoever includes it links utf8proc.
#pragma once

#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <string>

namespace tenon {

/// `options` are utf8proc's. Text that is not UTF-8 stays as it is.
inline std::string in_unicode_form(const std::string& text, unsigned options) {
  utf8proc_uint8_t* made = nullptr;
  ::utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str()), 0, &made,
                 static_cast<utf8proc_option_t>(options | UTF8PROC_NULLTERM | UTF8PROC_STABLE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owned(made, &std::free);
  return made != nullptr ? std::string(reinterpret_cast<const char*>(made)) : text;
}

}  // namespace tenon
