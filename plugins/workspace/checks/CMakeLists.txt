tenon_add_shipped_module(checks HOT)
target_include_directories(checks PRIVATE .)
