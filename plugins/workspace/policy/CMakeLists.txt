tenon_add_shipped_module(policy)
target_include_directories(policy PRIVATE .)
