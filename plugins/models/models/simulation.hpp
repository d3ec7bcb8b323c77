// What the two providers without a model share.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/model.hpp"

namespace tenon::model {

/// Where a conversation stands. It comes from the prompt alone, so a resumed run goes on at the right place.
struct Position {
  std::size_t answers = 0;
  /// The last message, as the model would read it.
  std::string last;
};

Result<Position> position_in(std::string_view prompt);

/// A model's ID as a file, from the folder that the user started in.
Result<std::string> read_named_file(const Call& call, const std::string& id);

/// Emits the answer's deltas, as a model would.
void stream_out(const Call& call, const Message& message);

}  // namespace tenon::model
