tenon_add_shipped_module(workspace)
target_include_directories(workspace PRIVATE .)
