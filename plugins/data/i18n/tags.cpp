#include "tags.hpp"

#include <unicode/locid.h>

#include <cstdlib>

#include "tenon/json.hpp"

namespace tenon::i18n {
namespace {

constexpr std::size_t most_preferences = 16;

icu::Locale locale_of(const std::string& tag) {
  UErrorCode status = U_ZERO_ERROR;
  return icu::Locale::forLanguageTag(tag, status);
}

std::string likely_script(icu::Locale locale) {
  UErrorCode status = U_ZERO_ERROR;
  locale.addLikelySubtags(status);
  return locale.getScript();
}

}  // namespace

std::string normal_tag(std::string_view text) {
  std::string tag(trim(text.substr(0, std::min<std::size_t>(text.find_first_of(".@;"), 64))));
  std::ranges::replace(tag, '_', '-');
  const icu::Locale locale = locale_of(tag);
  const std::string_view language = locale.isBogus() != 0 ? "" : locale.getLanguage();
  if (language.size() < 2 || language.size() > 3) return "";
  std::string normal(language);
  for (const std::string_view part : {locale.getScript(), locale.getCountry()})
    normal += part.empty() ? "" : concat('-', part);
  return normal;
}

std::vector<std::string> preferred_tags(std::string_view list) {
  std::multimap<double, std::string, std::greater<>> ranked;
  for (const auto item : split(list, ',')) {
    const auto mark = item.find("q=");
    const Json weight =
        mark == std::string_view::npos ? Json(1) : parse_json(item.substr(mark + 2)).value_or(Json());
    if (ranked.size() == most_preferences || !weight.is_number() || weight <= 0) continue;
    if (auto tag = normal_tag(item); !tag.empty()) ranked.emplace(weight.get<double>(), std::move(tag));
  }
  std::vector<std::string> tags;
  tags.reserve(ranked.size());
  for (auto& [weight, tag] : ranked) tags.push_back(std::move(tag));
  return tags;
}

std::vector<std::string> wider_tags(const std::string& tag) {
  const icu::Locale locale = locale_of(tag);
  const std::string language = locale.getLanguage();
  const std::string script = likely_script(locale);
  const std::string region = *locale.getCountry() == '\0' ? "" : concat('-', locale.getCountry());
  std::vector<std::string> tags{tag, concat(language, '-', script, region), concat(language, '-', script)};
  if (likely_script(locale_of(language + region)) == script) tags.insert(tags.begin() + 2, language + region);
  if (likely_script(locale_of(language)) == script) tags.push_back(language);
  return tags;
}

}  // namespace tenon::i18n
