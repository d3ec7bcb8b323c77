tenon_add_shipped_module(checks)
target_include_directories(checks PRIVATE .)
