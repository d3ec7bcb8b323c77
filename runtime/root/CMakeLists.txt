# Each shared library costs every start of the host, so toml++ is compiled in and yaml-cpp is
# linked from its archive where the system has one.
find_path(TENON_TOML_INCLUDE toml++/toml.h REQUIRED)
find_path(TENON_YAML_INCLUDE yaml-cpp/yaml.h REQUIRED)
find_library(TENON_YAML_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)

tenon_add_layer(root ${TENON_YAML_LIBRARY})
target_include_directories(tenon_root SYSTEM PRIVATE ${TENON_TOML_INCLUDE} ${TENON_YAML_INCLUDE})
