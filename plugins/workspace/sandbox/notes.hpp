// What is said after a command: hints for refused writes, and the limits that it hit.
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
  void add_refusal(std::string_view message, std::string_view hint);
  /// Also explains the refusals that only the output shows, as of a write outside the workspace.
  void add_ending(const control::Message& ending);
  void add(std::string_view message, std::string_view hint);

  /// Those added since the last time, each ending in a newline.
  std::vector<std::string> take() { return std::exchange(notes_, {}); }

 private:
  std::vector<std::string> folders() const;
  void explain_first_refused(const std::vector<std::string>& paths);

  const Call& call_;
  const Job& job_;
  std::string start_;
  std::string end_;
  std::array<RefusalScanner, 2> scanners_;
  std::set<std::string> explained_;
  std::vector<std::string> notes_;
};

}  // namespace tenon::sandbox
