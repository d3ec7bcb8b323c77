# The SDK, compiled once for all of Tenon's own targets. A small module then takes a third of the time.

# Under a sanitizer, the JSON that each start reads would be most of a test's time.
function(tenon_optimise_under_sanitizer target)
  if(TENON_SANITIZE AND NOT TENON_SANITIZE MATCHES fuzzer)
    target_compile_options(${target} PRIVATE -O1)
    set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  endif()
endfunction()

add_library(tenon_compiled_sdk OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/sdk/cmake/precompiled.cpp)
target_link_libraries(tenon_compiled_sdk PUBLIC Tenon::sdk tenon_common)
target_compile_definitions(tenon_compiled_sdk PUBLIC TENON_COMPILED_SDK)
tenon_optimise_under_sanitizer(tenon_compiled_sdk)

# Authors get the same object, for tenon_add_module(PRECOMPILE).
if(TENON_BUILD_HOST AND NOT TENON_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_CXX_FLAGS MATCHES "-D|-stdlib")
  add_library(tenon_shipped_sdk STATIC $<TARGET_OBJECTS:tenon_compiled_sdk>)
  set_target_properties(tenon_shipped_sdk PROPERTIES OUTPUT_NAME tenon_sdk LINKER_LANGUAGE CXX
                                                     ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS tenon_shipped_sdk ARCHIVE DESTINATION lib)
  add_dependencies(tenon_sdk_files tenon_shipped_sdk)

  find_package(nlohmann_json REQUIRED)
  find_file(TENON_EXPECTED_HEADER tl/expected.hpp REQUIRED)
  file(STRINGS ${TENON_EXPECTED_HEADER} expected_version REGEX "define TL_EXPECTED_VERSION_M")
  string(REGEX MATCH "MAJOR ([0-9]+).*MINOR ([0-9]+)" expected_version "${expected_version}")
  set(expected_major ${CMAKE_MATCH_1})
  set(expected_minor ${CMAKE_MATCH_2})
  string(REGEX MATCH "^[0-9]+" compiler_major ${CMAKE_CXX_COMPILER_VERSION})
  tenon_ship_configured(${CMAKE_CURRENT_LIST_DIR}/shipped_sdk.hpp.in ${TENON_PACKAGE_FOLDER}/shipped_sdk.hpp)
endif()

# A precompiled header fits only code with the same optimisation.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
foreach(target tenon_header tenon_small_header tenon_unoptimised_header)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${target} PRIVATE tenon_compiled_sdk)
  target_precompile_headers(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_LIST_DIR}/precompiled.hpp>)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
target_compile_options(tenon_small_header PRIVATE -Os)
target_compile_options(tenon_unoptimised_header PRIVATE -O0)

# tenon_precompile(TARGET [SMALL|UNOPTIMISED])
# Small code compiles a quarter sooner and loads sooner, which suits what runs once.
# Optimising a test costs more time than it saves.
function(tenon_precompile target)
  target_link_libraries(${target} PRIVATE tenon_compiled_sdk)
  # The header is compiled as for a library.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -fPIC)
  if(ARGV1 STREQUAL UNOPTIMISED)
    target_compile_options(${target} PRIVATE -O0)
    target_precompile_headers(${target} REUSE_FROM tenon_unoptimised_header)
  elseif(ARGV1 STREQUAL SMALL AND CMAKE_BUILD_TYPE STREQUAL Release)
    target_compile_options(${target} PRIVATE -Os)
    target_precompile_headers(${target} REUSE_FROM tenon_small_header)
  else()
    target_precompile_headers(${target} REUSE_FROM tenon_header)
  endif()
endfunction()
