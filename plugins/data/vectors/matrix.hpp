// A collection in memory, and its exact search. It does no I/O.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "filter.hpp"

namespace tenon::vectors {

class Matrix {
 public:
  explicit Matrix(std::size_t dimensions = 0) : dimensions_(dimensions) {}

  void reserve(std::size_t rows);
  /// `floats` are the bytes of a vector of length 1, with the matrix's dimensions.
  void put(const std::string& id, std::string_view floats, Metadata metadata);
  void erase(const std::string& id);

  /// `query` has length 1.
  std::vector<Match> nearest(std::span<const float> query, std::size_t limit,
                             const Conditions& conditions) const;

 private:
  struct Label {
    std::string id;
    Metadata metadata;
  };

  std::size_t dimensions_;
  /// Row after row, without gaps, so that a search is one pass over one block.
  std::vector<float> numbers_;
  std::vector<Label> labels_;
  boost::unordered_flat_map<std::string, std::size_t> rows_;
};

}  // namespace tenon::vectors
