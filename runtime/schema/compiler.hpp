// Turns a schema document into a program.
#pragma once

#include "schema/program.hpp"
#include "schema/schema.hpp"

namespace tenon::schema {

/// Fills an empty `program`, which is of no use after a failure.
Result<> compile_program(const Json& schema, const Options& options, Program& program);

}  // namespace tenon::schema
