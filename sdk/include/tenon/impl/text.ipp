// The bodies of support/text.hpp.
#pragma once

#include <numeric>

#include "tenon/support/text.hpp"

namespace tenon {

std::string detail::join_pieces(std::initializer_list<Piece> pieces) {
  std::size_t least = 0;
  for (const Piece& piece : pieces) least += piece.kind == Piece::Kind::text ? piece.number : 1;
  std::string text;
  text.reserve(least);
  for (const Piece& piece : pieces) {
    switch (piece.kind) {
      case Piece::Kind::text:
        text.append(piece.text, piece.number);
        break;
      case Piece::Kind::character:
        text += static_cast<char>(piece.number);
        break;
      case Piece::Kind::positive:
        text += std::to_string(piece.number);
        break;
      case Piece::Kind::negative:
        text += std::to_string(static_cast<std::int64_t>(piece.number));
        break;
    }
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> old(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= from.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace tenon
