// The setting `secrets`: where each value comes from, and which hosts may get it.
#pragma once

#include <filesystem>
#include <map>

#include "common/environment.hpp"
#include "tenon/codec.hpp"

namespace tenon::secrets {

struct Source {
  std::optional<std::string> env;
  std::optional<Json> command;
  std::optional<std::string> file;
  std::vector<std::string> hosts;
  static constexpr auto fields = tenon::fields(field("env", &Source::env), field("command", &Source::command),
                                               field("file", &Source::file), field("hosts", &Source::hosts));

  /// Of the places that it names for the value.
  int count() const { return (env ? 1 : 0) + (command ? 1 : 0) + (file ? 1 : 0); }
};

using Sources = std::map<std::string, Source>;

/// The real paths of the files that the setting names, which nothing confined may read.
inline std::vector<std::string> files_in(const Json& setting, const std::string& home) {
  std::vector<std::string> files;
  for (const Json& source : setting) {
    std::error_code absent;
    const auto real = std::filesystem::canonical(with_home(text_of(source, "file"), home), absent);
    if (!absent) files.push_back(real);
  }
  return files;
}

inline constexpr std::size_t most_bytes = 16 << 10;

/// Without the spaces around it. It must fit into a header.
inline Result<std::string> checked_value(const std::string& text) {
  std::string value(trim(text));
  if (value.empty())
    return fail(Code::validation, "the value is empty", "The user can set one with `tenon secret set`.");
  if (value.size() > most_bytes ||
      std::ranges::any_of(value, [](unsigned char it) { return it < ' ' || it == 0x7F; }))
    return fail(Code::validation, "the value is not one line of at most 16 KiB", "Give only the key itself.");
  return value;
}

}  // namespace tenon::secrets
