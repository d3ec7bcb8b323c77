find_package(Catch2 REQUIRED)

set(TENON_SPEC_FOLDER ${PROJECT_SOURCE_DIR}/../shared/spec CACHE PATH
    "Public test data; the tests that need it skip where it is absent")

add_library(tenon_test_main STATIC support/catch_main.cpp)
target_include_directories(tenon_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tenon_test_main PUBLIC Catch2::Catch2 Tenon::sdk)
target_compile_options(tenon_test_main PRIVATE -O0)

# tenon_add_test(NAME [SOURCES file...] [LIBRARIES target...])
# A Catch2 program from the calling folder's *_test.cpp files. Those that are tagged [.] stay out of CTest.
function(tenon_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${tests} ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE tenon_test_main ${arg_LIBRARIES})
  tenon_precompile(${name}_test UNOPTIMISED)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 LABELS quick)
endfunction()

foreach(parent . sdk support runtime runtime/kernel plugins/*)
  tenon_add_subdirectories(${parent})
endforeach()
include(Pytest.cmake)
