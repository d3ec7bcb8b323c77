// What is said after a command: hints for refused writes, what was undone, and the limits that it hit.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "refusals.hpp"
#include "sandbox.hpp"

namespace tenon::sandbox {

class Notes {
 public:
  /// `folder` is where the job starts.
  Notes(const Call& call, const Job& job, std::string folder)
      : call_(call), job_(job), start_(std::move(folder)) {}

  void observe(Stream stream, std::string_view bytes) {
    scanners_[static_cast<std::size_t>(stream)].feed(bytes);
  }
  /// Adds the hints for the refusals seen so far.
  void explain_refusals();
  void add_ending(const control::Message& ending);
  void add(std::string_view message, std::string_view hint);

  /// Those added since the last time, each ending in a newline.
  std::vector<std::string> take() { return std::exchange(notes_, {}); }

 private:
  using Refusal = std::optional<workspace::Decision>;

  std::vector<std::string> folders() const;
  Refusal first_refused(const std::vector<std::string>& paths, bool (*counts)(workspace::Access)) const;
  Refusal refusal_in(std::string_view line) const;
  Refusal cover_in(std::string_view line) const;
  void explain(const Refusal& refusal);

  const Call& call_;
  const Job& job_;
  std::string start_;
  std::string end_;
  std::array<RefusalScanner, 2> scanners_;
  std::set<std::string> explained_;
  std::vector<std::string> notes_;
};

}  // namespace tenon::sandbox
