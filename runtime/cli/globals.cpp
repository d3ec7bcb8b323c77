#include "cli/globals.hpp"

#include "tenon/support/text.hpp"

namespace tenon::runtime {

Result<bool> Globals::take_one(Words& words) {
  if (words.empty()) return false;
  const std::string_view word = words.front() == "-h" ? "--help" : std::string_view(words.front());
  const bool joined_short = word.starts_with("-C") && word.size() > 2;
  const auto name = word.substr(0, joined_short ? 2 : word.find('='));
  const auto* known = std::ranges::find(global_flags, name, &GlobalFlag::flag);
  if (known == global_flags.end()) return false;
  words = words.subspan(1);

  std::string value(word.substr(std::min(word.size(), name.size() + (joined_short ? 0 : 1))));
  if (known->placeholder.empty() && word != name) {
    return fail(Code::validation, concat(name, " takes no value"), concat("Write ", name, " alone."));
  }
  if (!known->placeholder.empty() && word == name && !words.empty() && !words.front().starts_with("--")) {
    value = words.front();
    words = words.subspan(1);
  }
  if (!known->placeholder.empty() && value.empty()) {
    return fail(Code::validation, concat(name, " needs a value"),
                concat("Write ", name, ' ', known->placeholder, '.'));
  }
  if (name == "--config" && config) {
    return fail(Code::validation, "--config is given twice", "Name one file.");
  }
  if (name == "--mode" && value != "ask" && value != "auto")
    return fail(Code::validation, concat("there is no mode '", value, "'"),
                "Write --mode ask or --mode auto.");

  if (name == "--mode") mode = value;
  if (name == "-C") folders.push_back(value);
  if (name == "--config") config = value;
  if (name == "--profile") profile = value;
  if (name == "--remote") remote = value;
  json = json || name == "--json";
  yes = yes || name == "--yes";
  help = help || name == "--help";
  version = version || name == "--version";
  return true;
}

Result<> Globals::take_all(Words& words) {
  while (true) {
    TENON_TRY(taken, take_one(words));
    if (!taken) return {};
  }
}

std::string_view Globals::privileged_flag() const {
  if (!folders.empty()) return "-C";
  if (config) return "--config";
  if (!profile.empty()) return "--profile";
  if (!remote.empty()) return "--remote";
  if (!mode.empty()) return "--mode";
  return yes ? "--yes" : "";
}

}  // namespace tenon::runtime
