// Values between JSON and PostgreSQL's wire, so that they come back as they do from SQLite.
#pragma once

#include "libraries/libpq.h"
#include "tenon/contracts/db.hpp"

namespace tenon::db {

struct Parameter {
  /// 0 lets the server choose by where it stands.
  Oid type = 0;
  std::optional<std::string> value;
  bool binary = false;
};

/// `value` is no list and no object.
Result<Parameter> to_parameter(const Json& value);
/// For a number that the statement skips.
Parameter unused_parameter();

/// `text` is a column in the text format.
Json from_column(Oid type, std::string_view text);

}  // namespace tenon::db
