# The runtime as a library for other programs: its archive, its header, and what to link it with.

set_target_properties(tenon_runtime PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS tenon_runtime ARCHIVE DESTINATION lib)
tenon_ship_folder(tenon_runtime_headers include include)

# By name, since the machine that links may keep them elsewhere.
get_target_property(linked tenon_runtime LINK_LIBRARIES)
list(FILTER linked INCLUDE REGEX "^/")
list(TRANSFORM linked REPLACE "^.*/lib([^/]+)\\.(a|so)$" "-l\\1")
list(JOIN linked " " runtime_link_flags)
string(APPEND runtime_link_flags " -pthread")

tenon_ship_configured(TenonRuntime.cmake.in ${TENON_PACKAGE_FOLDER}/TenonRuntime.cmake)
tenon_ship_configured(${PROJECT_SOURCE_DIR}/tools/cmake/tenon-runtime.pc.in lib/pkgconfig/tenon-runtime.pc)
