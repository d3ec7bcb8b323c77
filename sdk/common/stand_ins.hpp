// Puts secrets into a request in place of their stand-ins, and keeps them out of what comes back. It does no
// I/O.
#pragma once

#include "tenon/contracts/secrets.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/url.hpp"

namespace tenon::secrets {

/// The user and password of a header's value for Basic authentication, or "".
inline std::string basic_credentials(std::string_view header) {
  if (lower_case(header.substr(0, 6)) != "basic ") return {};
  return from_base64(trim(header.substr(6))).value_or("");
}

inline bool holds_stand_in(std::string_view header) {
  return contains(header, stand_in_start) || contains(basic_credentials(header), stand_in_start);
}

/// For the exchanges with one host.
class Exchanger {
 public:
  explicit Exchanger(std::map<std::string, std::string> by_name = {}) : values_(std::move(by_name)) {
    for (const auto& [name, value] : values_) {
      const std::string quoted = dump(value);
      for (const std::string& form : {value, url::encode(value), quoted.substr(1, quoted.size() - 2),
                                      join(split(value, '/'), "\\/"), base64(value)})
        remember(form);
      // Within longer text, as in Basic authentication, it may start at any of three places.
      for (std::size_t skipped = 0; skipped < 3 && value.size() >= 8; ++skipped)
        remember(base64(value.substr(skipped, (value.size() - skipped) / 3 * 3)));
    }
  }

  bool empty() const { return values_.empty(); }

  /// `header` is a header's value.
  void reveal(std::string& header) {
    if (std::string credentials = basic_credentials(header); swap_in(credentials)) {
      remember(base64(credentials));
      header = concat("Basic ", base64(credentials));
    } else {
      swap_in(header);
    }
  }

  /// The text keeps its length, so that no framing around it breaks.
  void hide(std::string& text) const {
    for (const std::string& form : forms_) {
      for (auto at = text.find(form); at != std::string::npos; at = text.find(form, at + form.size()))
        text.replace(at, form.size(), form.size(), '*');
    }
  }

  /// For a stream: takes from `pending` all that cannot be the start of a secret.
  std::string release(std::string& pending) const {
    hide(pending);
    std::size_t held = 0;
    for (const std::string_view form : forms_) {
      for (std::size_t size = std::min(form.size(), pending.size()); size > held; --size) {
        if (pending.ends_with(form.substr(0, size))) held = size;
      }
    }
    std::string rest = pending.substr(pending.size() - held);
    pending.resize(pending.size() - held);
    return std::exchange(pending, std::move(rest));
  }

 private:
  /// The longest first, since one may hold another.
  void remember(const std::string& form) {
    if (form.empty() || has(forms_, form)) return;
    forms_.insert(std::ranges::upper_bound(forms_, form.size(), std::greater(), &std::string::size), form);
  }

  bool swap_in(std::string& text) const {
    bool any = false;
    for (const auto& [name, value] : values_) {
      const std::string mark = stand_in(name);
      for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + value.size())) {
        text.replace(at, mark.size(), value);
        any = true;
      }
    }
    return any;
  }

  std::map<std::string, std::string> values_;
  std::vector<std::string> forms_;
};

}  // namespace tenon::secrets
