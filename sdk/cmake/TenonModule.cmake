# tenon_add_module(NAME [MANIFEST file] [SOURCES file...] [LIBRARIES target...] [OUTPUT_DIRECTORY folder]
#                  [PRECOMPILE])
#
# Builds a folder with libNAME.so and its module.json, which is MANIFEST (by default
# module.json) plus what the library describes. The folder is by default modules/NAME in the build tree,
# so TENON_MODULE_PATH=BUILD/modules finds it. Without SOURCES the module is only data.
# The library is the target NAME (NAME_module where CMake keeps that name for itself), and the whole folder
# the target NAME_manifest. With PRECOMPILE a build compiles only your code: the C++ SDK comes from
# lib/libtenon_sdk.a, or is compiled once where that was built with another toolchain.
function(tenon_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PRECOMPILE" "MANIFEST;OUTPUT_DIRECTORY" "SOURCES;LIBRARIES")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tenon_add_module(${name}): unexpected '${arg_UNPARSED_ARGUMENTS}'. "
                        "List source files after SOURCES.")
  endif()
  if(NOT arg_MANIFEST)
    set(arg_MANIFEST module.json)
  endif()
  cmake_path(ABSOLUTE_PATH arg_MANIFEST)
  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/modules/${name})
  endif()

  set(library "")
  set(target "")
  if(arg_SOURCES)
    _tenon_library_target(target ${name})
    add_library(${target} MODULE ${arg_SOURCES})
    _tenon_sdk_for(sdk ${arg_SOURCES})
    target_link_libraries(${target} PRIVATE ${sdk} ${arg_LIBRARIES})
    if(arg_PRECOMPILE AND sdk STREQUAL "Tenon::sdk")
      target_compile_definitions(${target} PRIVATE TENON_COMPILED_SDK)
      target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<tenon/tenon.hpp$<ANGLE-R>>")
      target_sources(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled.cpp)
      if(EXISTS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/shipped_sdk.hpp AND NOT CMAKE_CROSSCOMPILING)
        target_compile_definitions(${target} PRIVATE TENON_LINKS_SHIPPED_SDK)
        target_link_libraries(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../libtenon_sdk.a)
      endif()
    endif()
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    # A sanitizer's runtime is the host's to provide, so only then may symbols stay undefined.
    if(NOT TENON_SANITIZE AND NOT "${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS}" MATCHES "-fsanitize")
      target_link_options(${target} PRIVATE LINKER:-z,defs)
    endif()
    set_target_properties(${target} PROPERTIES
      OUTPUT_NAME ${name}
      C_VISIBILITY_PRESET hidden
      CXX_VISIBILITY_PRESET hidden
      VISIBILITY_INLINES_HIDDEN ON
      LINK_DEPENDS ${exports}
      LIBRARY_OUTPUT_DIRECTORY $<1:${arg_OUTPUT_DIRECTORY}>)
    set(library $<TARGET_FILE:${target}>)
  endif()

  add_custom_command(
    OUTPUT ${arg_OUTPUT_DIRECTORY}/module.json
    COMMAND Tenon::describe ${arg_MANIFEST} ${arg_OUTPUT_DIRECTORY}/module.json ${library}
    DEPENDS ${arg_MANIFEST} ${target} Tenon::describe
    COMMENT "Describing module ${name}"
    VERBATIM)
  add_custom_target(${name}_manifest ALL DEPENDS ${arg_OUTPUT_DIRECTORY}/module.json)
endfunction()

# tenon_add_module_test(NAME SOURCES file... [LIBRARIES target...])
#
# Builds the program NAME_test and gives it to CTest. The macro TENON_MODULE_LIBRARY is the path of the
# module NAME's library. A test in C++ is linked with Catch2 (2.13 or 3) and its main().
function(tenon_add_module_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "tenon_add_module_test(${name}): list source files after SOURCES.")
  endif()
  _tenon_library_target(module ${name})
  _tenon_sdk_for(sdk ${arg_SOURCES})
  add_executable(${name}_test ${arg_SOURCES})
  add_dependencies(${name}_test ${module})
  target_link_libraries(${name}_test PRIVATE ${sdk} ${arg_LIBRARIES})
  target_compile_definitions(${name}_test PRIVATE "TENON_MODULE_LIBRARY=\"$<TARGET_FILE:${module}>\""
                             "TENON_TEST_PREFIX=\"$<IF:$<BOOL:${Tenon_PREFIX}>,${Tenon_PREFIX},${PROJECT_BINARY_DIR}>\"")
  # Optimising a test costs more time than it saves, and assert() must work in it.
  target_compile_options(${name}_test PRIVATE -O0 -UNDEBUG)
  add_test(NAME ${name} COMMAND ${name}_test)
  if(NOT sdk STREQUAL "Tenon::sdk")
    return()
  endif()

  find_package(Catch2 QUIET)
  if(NOT Catch2_FOUND)
    message(FATAL_ERROR "The tests need Catch2 2.13 or 3: apt install catch2")
  elseif(Catch2_VERSION VERSION_GREATER_EQUAL 3)
    target_link_libraries(${name}_test PRIVATE Catch2::Catch2WithMain)
  else()
    target_sources(${name}_test PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/catch_main.cpp)
    target_link_libraries(${name}_test PRIVATE Catch2::Catch2)
  endif()
endfunction()

function(_tenon_library_target variable name)
  if(name MATCHES "^(all|clean|depend|edit_cache|help|install|package|package_source|preinstall|rebuild_cache|test)$")
    string(APPEND name _module)
  endif()
  set(${variable} ${name} PARENT_SCOPE)
endfunction()

# Code in C alone needs nothing of C++.
function(_tenon_sdk_for variable)
  set(sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "\\.[ch]$")
  if(sources)
    set(${variable} Tenon::sdk PARENT_SCOPE)
  else()
    set(${variable} Tenon::abi PARENT_SCOPE)
  endif()
endfunction()
