// The `i18n` module: a module's messages in its caller's language.
//
//   TENON_TRY(text, call.use(i18n::format, {"openTickets", {{"count", 3}}}));
#pragma once

#include "tenon/link.hpp"

namespace tenon::i18n {

/// A contribution of this kind is plain data: a Catalog, named by its language tag, such as pt-BR.
inline constexpr std::string_view catalog_kind = "messages";

struct Catalog {
  std::map<std::string, std::string> messages;
  bool is_default = false;
  static constexpr auto fields =
      tenon::fields(field("messages", &Catalog::messages, "In ICU's MessageFormat, by key"),
                    field("default", &Catalog::is_default, "The last resort. Otherwise that is en"));
};

/// In the run context: a language tag, or a list as in Accept-Language. It holds for all calls beneath.
inline constexpr const char* locale_key = "locale";

struct Wanted {
  std::string key;
  Json arguments = Json(Json::value_t::object);
  std::optional<std::string> locale;
  static constexpr auto fields = tenon::fields(
      field("key", &Wanted::key).positional(),
      field("arguments", &Wanted::arguments, "Texts and numbers by name. A date is milliseconds since 1970")
          .defaulted(),
      field("locale", &Wanted::locale, "In place of the call's, as for a mail to someone else"));
};

/// From the calling module's catalogs.
inline constexpr Service<Wanted, std::string> format{"i18n.format", "Gives a message in the call's language"};

}  // namespace tenon::i18n
