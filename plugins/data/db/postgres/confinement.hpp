// Keeps a confined module's SQL to its own tables.
//
// PostgreSQL's roles cannot do it: a transaction spans modules on one session, and whoever may SET ROLE may
// also set it back. So the statement is parsed with PostgreSQL's own parser, and only what is known passes.
#pragma once

#include "../connection.hpp"

namespace tenon::db {

/// In a migration, what the statement creates joins `reach`.
Result<> check_reach(const Instance& instance, std::string_view statement, Reach& reach);

}  // namespace tenon::db
