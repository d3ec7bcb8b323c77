// A prompt that is plain data, with its arguments in their places.
#pragma once

#include <filesystem>

#include "common/plugin_variables.hpp"
#include "tenon/contracts/mcp.hpp"

namespace tenon::mcp {

/// A text of a descriptor's, with its module's real folder for ${PLUGIN_ROOT}.
inline std::string in_its_place(std::string_view text, const Json& descriptor) {
  std::error_code ignored;
  if (!contains(text, "$")) return std::string(text);
  return with_plugin_root(
      text, std::filesystem::weakly_canonical(text_of(descriptor, "moduleFolder"), ignored).native());
}

/// In one pass, so that no argument's text is taken for another's place.
inline std::string filled_in(std::string_view text, const Prompt& prompt, const Texts& given) {
  std::string filled;
  for (std::size_t open = 0; (open = text.find("{{")) != std::string_view::npos;) {
    const auto argument = std::ranges::find_if(prompt.arguments, [&](const Argument& it) {
      return text.substr(open + 2).starts_with(it.name + "}}");
    });
    const bool known = argument != prompt.arguments.end();
    filled += text.substr(0, known ? open : open + 1);
    if (known && given.contains(argument->name)) filled += given.at(argument->name);
    text.remove_prefix(known ? open + argument->name.size() + 4 : open + 1);
  }
  return filled += text;
}

}  // namespace tenon::mcp
