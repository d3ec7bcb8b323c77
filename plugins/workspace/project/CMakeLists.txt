find_path(TENON_TOML_INCLUDE toml++/toml.h REQUIRED)

tenon_add_shipped_module(project)
target_include_directories(project PRIVATE .)
target_include_directories(project SYSTEM PRIVATE ${TENON_TOML_INCLUDE})
