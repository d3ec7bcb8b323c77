tenon_add_test(authoring)
target_compile_definitions(authoring_test PRIVATE TENON_TEST_PREFIX="${PROJECT_BINARY_DIR}")

# The end-to-end tests build these as an author would. Listing them here shows them to clang-tidy.
set(sdk ${PROJECT_SOURCE_DIR}/sdk)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${sdk}/templates/*.c ${sdk}/templates/*.cpp ${sdk}/examples/*.cpp)
add_library(authors_code OBJECT EXCLUDE_FROM_ALL ${sources} ${PROJECT_SOURCE_DIR}/tests/plugins/authoring/faulty_module.c
            ${PROJECT_SOURCE_DIR}/tests/frozen/v1/module/module.c)
set_target_properties(authors_code PROPERTIES UNITY_BUILD OFF)
target_link_libraries(authors_code PRIVATE Tenon::runtime Catch2::Catch2)
target_compile_definitions(authors_code PRIVATE TENON_COMPILED_SDK TENON_MODULE_LIBRARY="" TENON_PREFIX="")
