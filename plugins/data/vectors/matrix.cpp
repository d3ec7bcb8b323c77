#include "matrix.hpp"

#include <cstring>

namespace tenon::vectors {
namespace {

/// The width that every x86-64 and Arm processor has. With four sums in flight, memory is the limit.
using Lanes = float __attribute__((vector_size(16)));
constexpr std::size_t lane_count = 4;
constexpr std::size_t rows_ahead = 4;

Lanes lanes_at(const float* numbers) {
  Lanes lanes{};
  std::memcpy(&lanes, numbers, sizeof lanes);
  return lanes;
}

/// Meanwhile it asks for the row `later`, since a processor's own look-ahead stops at each page's end.
float dot(const float* one, const float* other, const float* later, std::size_t size) {
  std::array<Lanes, 4> sums{};
  std::size_t at = 0;
  for (; at + (sums.size() * lane_count) <= size;) {
    __builtin_prefetch(later + at);
#pragma GCC unroll 4
    for (Lanes& sum : sums) {
      sum += lanes_at(one + at) * lanes_at(other + at);
      at += lane_count;
    }
  }
  const Lanes all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  float total = (all[0] + all[1]) + (all[2] + all[3]);
  for (; at < size; ++at) total += one[at] * other[at];
  return total;
}

}  // namespace

void Matrix::reserve(std::size_t rows) {
  numbers_.reserve(rows * dimensions_);
  labels_.reserve(rows);
  rows_.reserve(rows);
}

void Matrix::put(const std::string& id, std::string_view floats, Metadata metadata) {
  const auto [place, added] = rows_.try_emplace(id, labels_.size());
  if (added) {
    numbers_.resize(numbers_.size() + dimensions_);
    labels_.push_back({id});
  }
  floats.copy(reinterpret_cast<char*>(&numbers_[place->second * dimensions_]), dimensions_ * sizeof(float));
  labels_[place->second].metadata = std::move(metadata);
}

void Matrix::erase(const std::string& id) {
  const auto found = rows_.find(id);
  if (found == rows_.end()) return;
  const std::size_t row = found->second;
  rows_.erase(found);
  if (const auto last = labels_.size() - 1; row != last) {
    std::copy_n(&numbers_[last * dimensions_], dimensions_, &numbers_[row * dimensions_]);
    rows_[labels_[last].id] = row;
    labels_[row] = std::move(labels_[last]);
  }
  labels_.pop_back();
  numbers_.resize(labels_.size() * dimensions_);
}

std::vector<Match> Matrix::nearest(std::span<const float> query, std::size_t limit,
                                   const Conditions& conditions) const {
  using Candidate = std::pair<float, const Label*>;
  const auto better = [](const Candidate& one, const Candidate& other) {
    return one.first != other.first ? one.first > other.first : one.second->id < other.second->id;
  };
  std::vector<Candidate> best;  // A heap, with the worst in front.
  for (std::size_t row = 0; row < labels_.size(); ++row) {
    const float* later = &numbers_[std::min(row + rows_ahead, labels_.size() - 1) * dimensions_];
    const Candidate candidate{dot(query.data(), &numbers_[row * dimensions_], later, dimensions_),
                              &labels_[row]};
    if (best.size() == limit && !better(candidate, best.front())) continue;
    // A look at the metadata costs more than a score, so only the few that score well get one.
    if (!std::ranges::all_of(conditions,
                             [&](const Condition& it) { return it.holds(labels_[row].metadata); }))
      continue;
    best.push_back(candidate);
    std::ranges::push_heap(best, better);
    if (best.size() <= limit) continue;
    std::ranges::pop_heap(best, better);
    best.pop_back();
  }
  std::vector<Match> matches;
  matches.reserve(best.size());
  for (const auto& [score, label] : best) matches.push_back({label->id, score, label->metadata});
  return matches;
}

}  // namespace tenon::vectors
