tenon_add_shipped_module(channels)
target_include_directories(channels PRIVATE .)
