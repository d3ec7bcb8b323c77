set(module ${PROJECT_SOURCE_DIR}/plugins/workspace/project)
file(GLOB_RECURSE discovery CONFIGURE_DEPENDS ${module}/*.cpp)
list(REMOVE_ITEM discovery ${module}/module.cpp ${module}/profile.cpp)

tenon_add_test(project SOURCES ${discovery})
target_include_directories(project_test PRIVATE ${module})
target_include_directories(project_test SYSTEM PRIVATE ${TENON_TOML_INCLUDE})
