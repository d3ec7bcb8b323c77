find_package(SQLite3 REQUIRED)
find_path(TENON_LIBPQ_HEADERS libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)
find_library(TENON_LIBPQ pq REQUIRED)
find_library(TENON_LIBPG_QUERY pg_query REQUIRED)

tenon_add_shipped_module(db HOT LIBRARIES SQLite::SQLite3 ${CMAKE_DL_LIBS})
target_include_directories(db PRIVATE .)
target_include_directories(db SYSTEM PRIVATE ${TENON_LIBPQ_HEADERS})

# libpq brings some twenty libraries, which a command on SQLite must not pay for. Only a confined module on
# PostgreSQL needs the parser.
tenon_add_side_library(db libpq SOURCES postgres/libraries/libpq.c LIBRARIES ${TENON_LIBPQ})
target_include_directories(db_libpq SYSTEM PRIVATE ${TENON_LIBPQ_HEADERS})
tenon_add_side_library(db parser SOURCES postgres/libraries/parser.c LIBRARIES ${TENON_LIBPG_QUERY})
