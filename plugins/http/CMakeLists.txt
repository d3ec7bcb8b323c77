find_package(CURL 7.87 REQUIRED)

tenon_add_shipped_module(http LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(http SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})

# A module boots with each one that requires it, and libcurl brings some thirty libraries. So a small library
# beside the module links it, and the first request loads that.
add_library(http_libcurl MODULE libcurl/table.c)
target_link_libraries(http_libcurl PRIVATE CURL::libcurl)
target_link_options(http_libcurl PRIVATE LINKER:-z,defs)
set_target_properties(http_libcurl PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${TENON_MODULES_FOLDER}/http>)
target_compile_definitions(http PRIVATE TENON_LIBCURL_FILE="$<TARGET_FILE_NAME:http_libcurl>")
add_dependencies(http http_libcurl)
install(TARGETS http_libcurl LIBRARY DESTINATION ${TENON_MODULES_FOLDER}/http)
