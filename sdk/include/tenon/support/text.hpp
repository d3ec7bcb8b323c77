// Joining, splitting and comparing text.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenon/linkage.hpp"

namespace tenon {

namespace detail {

/// One argument of concat().
struct Piece {
  enum class Kind : std::uint8_t { text, character, positive, negative };

  template <class Part>
  Piece(const Part& part) {
    if constexpr (std::same_as<Part, char>) {
      kind = Kind::character;
      number = static_cast<unsigned char>(part);
    } else if constexpr (std::integral<Part>) {
      kind = std::cmp_less(+part, 0) ? Kind::negative : Kind::positive;
      number = static_cast<std::uint64_t>(+part);
    } else {
      const std::string_view whole = part;
      text = whole.data();
      number = whole.size();
    }
  }

  Kind kind = Kind::text;
  const char* text = nullptr;
  std::uint64_t number = 0;  ///< For text, its size.
};

TENON_INLINE std::string join_pieces(std::initializer_list<Piece> pieces);

}  // namespace detail

/// Strings, characters and integers, one after the other.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return detail::join_pieces({parts...});
}

template <class Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string text;
  bool first = true;
  for (const auto& part : parts) {
    if (!first) text += separator;
    text += part;
    first = false;
  }
  return text;
}

/// Keeps empty parts: n separators give n + 1 parts.
TENON_INLINE std::vector<std::string_view> split(std::string_view text, char separator);

inline std::string_view trim(std::string_view text, std::string_view unwanted = " \t\r\n") {
  const auto first = text.find_first_not_of(unwanted);
  if (first == std::string_view::npos) return text.substr(0, 0);
  return text.substr(first, text.find_last_not_of(unwanted) - first + 1);
}

inline bool contains(std::string_view text, std::string_view part) {
  // memmem takes longer to start, and then skips most bytes.
  constexpr std::size_t long_text = 1024;
  if (text.size() < long_text || part.empty()) return text.find(part) != std::string_view::npos;
  return ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

template <class Range, class Item>
bool has(const Range& items, const Item& item) {
  return std::find(std::begin(items), std::end(items), item) != std::end(items);
}

/// Changes ASCII letters only, whatever the locale.
TENON_INLINE std::string lower_case(std::string_view text);

/// Insertions, deletions, replacements and swaps of neighbours that turn one text into the other.
TENON_INLINE std::size_t edit_distance(std::string_view from, std::string_view to);

/// The candidate that `word` most likely misspells, or "" where none is close.
template <class Range>
std::string nearest(std::string_view word, const Range& candidates) {
  constexpr std::size_t longest_word = 128;
  if (word.empty() || word.size() > longest_word) return {};
  const std::string lowered = lower_case(word);
  std::string best;
  std::size_t best_distance = std::max<std::size_t>(1, (word.size() + 1) / 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > longest_word) continue;
    const std::string other = lower_case(candidate);
    auto distance = edit_distance(lowered, other);
    if (lowered.size() >= 3 && other.starts_with(lowered)) distance = std::min<std::size_t>(distance, 1);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

/// "Did you mean 'X'?", or `otherwise` where no candidate is close.
template <class Range>
std::string did_you_mean(std::string_view word, const Range& candidates, std::string_view otherwise = {}) {
  const std::string best = nearest(word, candidates);
  return best.empty() ? std::string(otherwise) : concat("Did you mean '", best, "'?");
}

}  // namespace tenon

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/text.ipp"
#endif
