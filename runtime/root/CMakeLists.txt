# Each shared library costs every start of the host, so toml++ is compiled in and yaml-cpp is
# linked from its archive where the system has one.
find_path(TENON_TOML_INCLUDE toml++/toml.h REQUIRED)
find_path(TENON_YAML_INCLUDE yaml-cpp/yaml.h REQUIRED)
find_library(TENON_YAML_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)

add_library(tenon_root OBJECT project_root.cpp workspace.cpp)
target_include_directories(tenon_root PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
target_include_directories(tenon_root SYSTEM PRIVATE ${TENON_TOML_INCLUDE} ${TENON_YAML_INCLUDE})
target_link_libraries(tenon_root PRIVATE Tenon::sdk ${TENON_YAML_LIBRARY})
tenon_precompile(tenon_root)
