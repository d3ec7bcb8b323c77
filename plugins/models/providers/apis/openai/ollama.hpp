// Ollama drops the start of whatever outgrows its context, and answers as if it had read all. Its OpenAI
// interface has no way to forbid that, so each answer that might be such a one is checked.
#pragma once

#include "transport/connection.hpp"

namespace tenon::providers {

/// An overflow, where the answer to `request` was made without a part of it.
Result<std::optional<Failure>> find_ollamas_loss(const Call& call, const Connection& connection,
                                                 const Asked<Step>& asked, std::string_view request,
                                                 const Usage& usage);

}  // namespace tenon::providers
