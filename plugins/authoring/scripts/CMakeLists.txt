tenon_add_shipped_module(tenon-scripts LIBRARIES tenon_digest)
add_dependencies(tenon-scripts tenon_seccomp tenon_sdk_files)
target_compile_definitions(tenon-scripts PRIVATE TENON_DATA_FOLDER="${TENON_DATA_FOLDER}")
