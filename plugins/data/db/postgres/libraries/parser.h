/* PostgreSQL's own parser, from libpg_query. */
#ifndef TENON_DB_PARSER_H
#define TENON_DB_PARSER_H

#include <pg_query.h>

struct SqlParser {
  __typeof__(pg_query_parse)* parse;
  __typeof__(pg_query_free_parse_result)* release;
};

#endif
