// Puts a call's questions to the person at the terminal: approvals and forms.
#pragma once

#include "cli/render.hpp"
#include "cli/terminal/form.hpp"
#include "tenon/request.hpp"

namespace tenon::runtime {

/// Nothing for a question of another type.
std::optional<Result<Reply>> ask_person(const Json& question, Style style, const Dialogue& prompt);

}  // namespace tenon::runtime
