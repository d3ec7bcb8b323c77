cmake_minimum_required(VERSION 3.25)
project(Tenon VERSION 0.1.0 DESCRIPTION "A plugin runtime for AI agents" LANGUAGES C CXX)

option(TENON_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TENON_BUILD_BENCH "Build the benchmarks" OFF)
option(TENON_WERROR "Treat compiler warnings as errors" OFF)
set(TENON_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(cmake/Toolchain.cmake)
include(cmake/Layout.cmake)
include(cmake/Shipped.cmake)

add_subdirectory(sdk)
add_subdirectory(runtime)
add_subdirectory(manifests)
tenon_add_subdirectories(plugins)

if(TENON_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TENON_BUILD_BENCH)
  add_subdirectory(tests/bench/programs)
endif()
