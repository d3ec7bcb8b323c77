#pragma once

#include "../connection.hpp"

namespace tenon::db {

/// It loads libpq with its first connection. `patience` is how long a statement waits for a lock.
std::unique_ptr<Driver> postgres_driver(const Instance& instance, std::string url,
                                        std::chrono::milliseconds patience);

}  // namespace tenon::db
