cmake_minimum_required(VERSION 3.25)
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 NEW) # Boost is found by its own files.
endif()
project(Tenon VERSION 1.0.0 DESCRIPTION "A plugin runtime for AI agents" LANGUAGES C CXX)

option(TENON_BUILD_HOST "Build the host and its modules, and not only what a module's build needs" ${PROJECT_IS_TOP_LEVEL})
option(TENON_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TENON_BUILD_BENCH "Build the benchmarks" OFF)
option(TENON_WERROR "Treat compiler warnings as errors" OFF)
set(TENON_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(tools/cmake/Toolchain.cmake)
include(tools/cmake/Layout.cmake)
include(tools/cmake/Layers.cmake)
include(tools/cmake/Shipped.cmake)

# Through FetchContent, a project builds only what its modules depend on, and installs none of it.
if(NOT TENON_BUILD_HOST)
  set(on_demand EXCLUDE_FROM_ALL)
endif()
add_subdirectory(sdk ${on_demand})
include(tools/cmake/Precompiled.cmake)
add_subdirectory(runtime ${on_demand})
if(NOT TENON_BUILD_HOST)
  return()
endif()

add_subdirectory(manifests)
tenon_add_subdirectories(plugins/* plugins/workspace/workspace plugins/workspace/sandbox)

if(TENON_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TENON_BUILD_BENCH)
  add_subdirectory(tests/bench/drivers)
endif()
