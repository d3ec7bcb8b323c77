// Says that a process owns a thread, and works on one run of it.
//
// A claim is a lease in the database, so that every machine sees it. Its owner also locks a file, which the
// kernel gives up with the process, so on the same machine nobody waits for a dead one's lease.
#pragma once

#include "tenon/contracts/db.hpp"
#include "tenon/instance.hpp"
#include "tenon/support/file.hpp"

namespace tenon::agent {

class Claim {
 public:
  /// `conflict` while another holds the thread.
  static Result<std::unique_ptr<Claim>> take(const Instance& instance, const std::string& run,
                                             const std::string& thread);
  static Result<bool> is_held(const Instance& instance, const std::string& run);

  Claim(const Instance& instance, std::string thread) : instance_(instance), thread_(std::move(thread)) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  /// Runs `batch` only if the thread is still ours. Nobody takes it over in between.
  Result<> write(db::Batch batch) const;
  /// Call it often, from one thread. False once another has taken over.
  bool keep_alive();

 private:
  const Instance& instance_;
  const std::string thread_;
  const std::string token_ = random_token();
  Descriptor file_;
  bool taken_ = false;
  std::chrono::steady_clock::time_point renewed_ = std::chrono::steady_clock::now();
};

}  // namespace tenon::agent
