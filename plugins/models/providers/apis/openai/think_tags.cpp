#include "apis/openai/think_tags.hpp"

namespace tenon::providers {

void ThinkTags::pass(PartType type, std::size_t size, std::size_t skipped) {
  if (size > 0) on_piece_(type, std::string_view(pending_).substr(0, size));
  pending_.erase(0, size + skipped);
}

void ThinkTags::feed(std::string_view delta) {
  constexpr std::string_view opening = "<think>";
  constexpr std::string_view closing = "</think>";
  constexpr std::string_view blanks = " \t\r\n";
  pending_ += delta;
  if (place_ == Place::start) {
    const auto start = std::min(pending_.find_first_not_of(blanks), pending_.size());
    const auto first = std::string_view(pending_).substr(start, opening.size());
    if (first != opening && opening.starts_with(first)) return;
    place_ = first == opening ? Place::inside : Place::text;
    if (place_ == Place::inside) pending_.erase(0, start + opening.size());
  }
  if (place_ == Place::inside) {
    const auto end = pending_.find(closing);
    if (end == std::string::npos) {
      const auto last = pending_.rfind('<');
      const bool may_close = last != std::string::npos && closing.starts_with(pending_.substr(last));
      return pass(PartType::reasoning, may_close ? last : pending_.size());
    }
    pass(PartType::reasoning, end, closing.size());
    place_ = Place::after;
  }
  if (place_ == Place::after) {
    pending_.erase(0, pending_.find_first_not_of(blanks));
    if (!pending_.empty()) place_ = Place::text;
  }
  flush();
}

void ThinkTags::flush() {
  pass(place_ == Place::inside ? PartType::reasoning : PartType::text, pending_.size());
}

}  // namespace tenon::providers
