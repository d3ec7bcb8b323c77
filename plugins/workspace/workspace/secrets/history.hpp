// Keeps git, in a sandbox, from printing what was committed at a hidden path or in a file of secrets.
#pragma once

#include "rules/layout.hpp"

namespace tenon::workspace {

/// Rules that hide each path at which a private key was committed. There are none for a command line of git's
/// that prints no file, and there is no result if git cannot tell.
std::optional<Rules> past_keys(const Layout& layout, const std::string& work_tree,
                               const std::vector<std::string>& arguments);

Reversal unknown_history();

/// Lines for the repository's info/attributes. To diffs, logs and searches these files are then binary, and
/// archives leave them out.
std::string concealing_attributes(const Layout& layout, const Rules& hiding, const std::string& work_tree);

/// For the command lines that attributes do not bind: why git must not run this one in `folder`.
std::optional<Reversal> history_refusal(const Layout& layout, const Rules& hiding,
                                        const std::string& work_tree, const std::string& folder,
                                        const std::vector<std::string>& arguments);

}  // namespace tenon::workspace
