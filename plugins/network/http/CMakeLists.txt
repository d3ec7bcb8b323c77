find_package(CURL 7.87 REQUIRED)

tenon_add_shipped_module(http LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(http SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})

# A module boots with each one that requires it, and libcurl brings some thirty libraries. So a small library
# beside the module links it, and the first request loads that.
tenon_add_side_library(http libcurl SOURCES libcurl/table.c LIBRARIES CURL::libcurl)
target_compile_definitions(http PRIVATE TENON_LIBCURL_FILE="$<TARGET_FILE_NAME:http_libcurl>")
