#include "zones.hpp"

#include "common/time_zones.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/number.hpp"

namespace tenon::datetime {
namespace {

/// Only these are opened, so a name is never a path.
std::vector<std::string> known_zones() {
  const auto text = read_file(zones_folder() + "/tzdata.zi").value_or("");
  std::vector<std::string> names;
  for (const auto line : split(text, '\n')) {
    if (!line.starts_with("Z ") && !line.starts_with("L ")) continue;
    if (const auto words = split(line, ' '); words.size() > 2)
      names.emplace_back(words[line[0] == 'Z' ? 1 : 2]);
  }
  return names;
}

std::optional<int> minutes_of_offset(std::string_view text) {
  if (text.starts_with("utc") || text.starts_with("gmt")) text.remove_prefix(3);
  if (text.empty() || text == "z") return 0;
  std::string digits(text.substr(1));
  if (digits.size() > 3 && digits[digits.size() - 3] == ':') digits.erase(digits.size() - 3, 1);
  if (digits.size() <= 2) digits += digits.empty() ? "x" : "00";
  const auto number = parse_number<unsigned>(digits);
  if ((text[0] != '+' && text[0] != '-') || digits.size() > 4 || !number || *number > 2359 ||
      *number % 100 > 59) {
    return std::nullopt;
  }
  return (text[0] == '-' ? -1 : 1) * static_cast<int>((*number / 100 * 60) + (*number % 100));
}

std::string local_name() {
  if (const char* named = std::getenv("TZ"); named != nullptr && *named != '\0')
    return std::string(trim(named, ":"));
  std::error_code fault;
  const std::string target = std::filesystem::read_symlink("/etc/localtime", fault);
  const auto at = target.rfind("zoneinfo/");
  return at == std::string::npos ? "local" : target.substr(at + 9);
}

}  // namespace

Result<Zone> zone_named(std::string_view name) {
  std::string wanted = lower_case(trim(name));
  if (wanted == "local") return Zone{local_name(), cctz::local_time_zone()};
  if (const auto minutes = wanted.empty() ? std::nullopt : minutes_of_offset(wanted)) {
    const auto rules = cctz::fixed_time_zone(std::chrono::minutes(*minutes));
    return Zone{*minutes == 0 ? "UTC" : cctz::format("%Ez", cctz::time_point<cctz::seconds>(), rules), rules};
  }
  std::ranges::replace(wanted, ' ', '_');
  const auto names = known_zones();
  if (names.empty())
    return fail(Code::unavailable, "this machine has no list of time zones", "Install tzdata.");
  std::string by_city;
  for (const auto& known : names) {
    const auto lowered = lower_case(known);
    if (Zone zone{known};
        lowered == wanted && cctz::load_time_zone(concat(zones_folder(), '/', known), &zone.rules))
      return zone;
    if (by_city.empty() && lowered.ends_with('/' + wanted)) by_city = known;
  }
  return fail(
      Code::validation, concat("no time zone is named '", utf8_prefix(name, 80), "'"),
      by_city.empty()
          ? did_you_mean(wanted, names, "Name one such as America/Los_Angeles, or an offset such as -08:00.")
          : concat("Did you mean '", by_city, "'?"));
}

}  // namespace tenon::datetime
