// The jobs that modules declare.
#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "tenon/contracts/jobs.hpp"

namespace tenon::jobs {

struct Declared {
  std::string name;
  std::string module;
  std::string description;
  Policy policy;
  Json payload_schema;
  /// It is a module's own housekeeping, which nobody has asked for.
  bool internal = false;
};

/// By name. One that is declared wrongly has its error.
using Declarations = std::map<std::string, Result<Declared>, std::less<>>;

std::vector<std::string> job_names(const Declarations& jobs);

/// Safe to use from any thread.
class Catalog {
 public:
  Result<std::shared_ptr<const Declarations>> all(const Call& call);
  /// Checks too that the caller may enqueue it, and with that payload.
  Result<Declared> admit(const Call& call, const std::string& name, const Json* payload);

 private:
  std::mutex mutex_;
  std::shared_ptr<const Declarations> known_;
  std::uint64_t revision_ = 0;
};

/// Whether the job of that name is the caller's to handle: a confined module has only its own.
bool within_reach(const CallInfo& caller, std::string_view name);

}  // namespace tenon::jobs
