// A server without a parser for its model's reasoning leaves it at the start of the text, in <think> tags.
#pragma once

#include "answer/decoder.hpp"

namespace tenon::providers {

/// Splits such a text as it arrives. Tags anywhere else are text.
class ThinkTags {
 public:
  explicit ThinkTags(OnDelta on_piece) : on_piece_(std::move(on_piece)) {}

  void feed(std::string_view delta);
  void flush();

 private:
  void pass(PartType type, std::size_t size, std::size_t skipped = 0);

  enum class Place : std::uint8_t { start, inside, after, text };

  OnDelta on_piece_;
  Place place_ = Place::start;
  std::string pending_;
};

}  // namespace tenon::providers
