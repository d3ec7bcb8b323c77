find_path(TENON_TOML_INCLUDE toml++/toml.h REQUIRED)

tenon_add_shipped_module(project)
target_include_directories(project PRIVATE .)
target_include_directories(project SYSTEM PRIVATE ${TENON_TOML_INCLUDE})

# Writing module.json takes the describing program.
if(NOT TARGET Tenon::describe)
  set_target_properties(project_manifest PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
