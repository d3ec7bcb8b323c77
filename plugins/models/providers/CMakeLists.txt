tenon_add_shipped_module(providers)
target_include_directories(providers PRIVATE .)
