// A tool's outcome, as a model reads it.
#pragma once

#include "loop/run.hpp"

namespace tenon::agent {

/// The result, and any image that it holds. Too long a text goes to a file, and its two ends stay.
std::vector<model::Part> result_parts(Run& run, const OpenCall& open, const Result<Reply>& outcome,
                                      bool untrusted, bool rendered = false);

std::string error_text(const Error& error);

/// At most about `most` bytes, from its start and its end.
std::string both_ends(std::string_view text, std::size_t most);

}  // namespace tenon::agent
