// Servers that stream token by token can cut a character in two, which makes both events invalid JSON.
#pragma once

#include <string>
#include <string_view>

namespace tenon::providers {

class CharacterMender {
 public:
  /// The start of a character that ends a string moves to its rest, in a later text. Any other broken
  /// character becomes U+FFFD.
  std::string mend(std::string_view json);

 private:
  std::size_t mend_escape(std::string_view rest, std::string& mended);
  std::size_t mend_bytes(std::string_view rest, std::string& mended);

  std::string carried_;
};

}  // namespace tenon::providers
