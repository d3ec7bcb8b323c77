#include "parser.h"

__attribute__((visibility("default")))
const struct SqlParser tenon_sql_parser = {pg_query_parse, pg_query_free_parse_result};
