#pragma once

#include "../connection.hpp"

namespace tenon::db {

/// It creates the file with its first connection. `patience` is how long a writer waits for another.
std::unique_ptr<Driver> sqlite_driver(std::string path, std::chrono::milliseconds patience);

}  // namespace tenon::db
