tenon_add_shipped_module(authoring)
target_include_directories(authoring PRIVATE .)

# The probe's libraries are targets of their own.
get_target_property(sources authoring SOURCES)
list(FILTER sources EXCLUDE REGEX "/probe/[^/]*$")
set_target_properties(authoring PROPERTIES SOURCES "${sources}")
add_subdirectory(probe)
add_dependencies(authoring check_driver_manifest check_witness tenon_seccomp tenon_sdk_files)
target_compile_definitions(authoring PRIVATE TENON_MODULES_FOLDER="${TENON_MODULES_FOLDER}"
                           TENON_DATA_FOLDER="${TENON_DATA_FOLDER}")
