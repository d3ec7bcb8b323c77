// Where this user's servers listen. A link to a port that a server has left could hand its token to another
// program, so each server holds a lock on its record, which ends with its process.
#pragma once

#include <list>
#include <mutex>

#include "tenon/instance.hpp"
#include "tenon/support/file.hpp"

namespace tenon::console {

/// The records of the servers in this process.
class OwnServers {
 public:
  OwnServers() = default;
  OwnServers(const OwnServers&) = delete;
  OwnServers& operator=(const OwnServers&) = delete;
  ~OwnServers();

  Result<> record(const Instance& instance, const std::string& url);

 private:
  std::mutex mutex_;
  std::list<std::pair<std::filesystem::path, Descriptor>> records_;
};

/// The URL of this project's server, or else of the only one.
Result<std::string> running_server(const Instance& instance);

}  // namespace tenon::console
