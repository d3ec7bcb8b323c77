find_package(SQLite3 REQUIRED)
tenon_add_shipped_module(db LIBRARIES SQLite::SQLite3)
