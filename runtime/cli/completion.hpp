// Shell completion. The scripts are thin: they ask `tenon --complete WORD...` each time.
#pragma once

#include "cli/globals.hpp"
#include "tenon/caller.hpp"

namespace tenon::runtime {

struct Verbs;

enum class Shell : std::uint8_t { bash, zsh, fish };
constexpr auto names_of(Shell /*any*/) {
  return std::array{"bash", "zsh", "fish"};
}

std::string_view completion_script(Shell shell);

/// One "CANDIDATE<tab>DESCRIPTION" a line for the word `partial`, which follows `words`. Those hold no
/// leading global flags. Where it gives nothing, the shell completes file names.
std::string complete_word(const Verbs& known, const Caller& caller, Words words, std::string_view partial);

}  // namespace tenon::runtime
