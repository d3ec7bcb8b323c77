# tenon_add_module(NAME [MANIFEST file] [SOURCES file...] [LIBRARIES target...] [OUTPUT_DIRECTORY folder])
#
# Builds a folder with libNAME.so and its module.json, which is MANIFEST (by default
# module.json) plus what the library describes. The folder is by default modules/NAME in the build tree,
# so TENON_MODULE_PATH=BUILD/modules finds it. Without SOURCES the module is only data.
# The library is the target NAME, and the whole folder the target NAME_manifest.
function(tenon_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MANIFEST;OUTPUT_DIRECTORY" "SOURCES;LIBRARIES")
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

  if(arg_SOURCES)
    add_library(${name} MODULE ${arg_SOURCES})
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    target_link_libraries(${name} PRIVATE Tenon::sdk ${arg_LIBRARIES})
    target_link_options(${name} PRIVATE LINKER:--version-script=${exports})
    # A sanitizer's runtime is the host's to provide, so only then may symbols stay undefined.
    if(NOT TENON_SANITIZE AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
      target_link_options(${name} PRIVATE LINKER:-z,defs)
    endif()
    set_target_properties(${name} PROPERTIES
      C_VISIBILITY_PRESET hidden
      CXX_VISIBILITY_PRESET hidden
      VISIBILITY_INLINES_HIDDEN ON
      LINK_DEPENDS ${exports}
      LIBRARY_OUTPUT_DIRECTORY $<1:${arg_OUTPUT_DIRECTORY}>)
    set(library $<TARGET_FILE:${name}>)
    set(built ${name})
  endif()

  add_custom_command(
    OUTPUT ${arg_OUTPUT_DIRECTORY}/module.json
    COMMAND Tenon::describe ${arg_MANIFEST} ${arg_OUTPUT_DIRECTORY}/module.json ${library}
    DEPENDS ${arg_MANIFEST} ${built} Tenon::describe
    COMMENT "Describing module ${name}"
    VERBATIM)
  add_custom_target(${name}_manifest ALL DEPENDS ${arg_OUTPUT_DIRECTORY}/module.json)
endfunction()
