# Tenon's own programs and modules.

# Loading the shared libstdc++ costs a process more than all else that a short command does. No C++ type
# crosses the ABI, so each binary can carry the part that it uses.
option(TENON_STATIC_LIBSTDCXX "Link libstdc++ into the host and each shipped module" ON)

# Relocations are not packed, since glibc 2.35 cannot load such a file.
function(tenon_link_for_quick_start target)
  if(TENON_STATIC_LIBSTDCXX AND NOT TENON_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
    # These save loading libm: ldexp is in libc too, and only from_chars(long double) sets the rounding mode.
    # Code that does need these two fails to link.
    target_link_libraries(${target} PRIVATE -Wl,-lc)
    target_link_options(${target} PRIVATE LINKER:--wrap=fegetround LINKER:--wrap=fesetround)
  endif()
endfunction()

# tenon_add_shipped_module(NAME [HOT] [LIBRARIES target...])
# tenon_add_module() for the .cpp files in and below the calling folder, with manifests/modules/NAME.json.
# Without such files the module is only its manifest. A HOT one works on large inputs or in each call. The
# others spend their time in the SDK and in libraries, and are made small.
function(tenon_add_shipped_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  set(folder ${PROJECT_BINARY_DIR}/${TENON_MODULES_FOLDER}/${name})
  tenon_add_module(${name} MANIFEST ${PROJECT_SOURCE_DIR}/manifests/modules/${name}.json
                   OUTPUT_DIRECTORY ${folder} SOURCES ${sources} ${arg_UNPARSED_ARGUMENTS})
  install(FILES ${folder}/module.json DESTINATION ${TENON_MODULES_FOLDER}/${name})
  if(NOT sources)
    return()
  endif()
  if(arg_HOT)
    tenon_precompile(${name})
  else()
    tenon_precompile(${name} SMALL)
  endif()
  tenon_link_for_quick_start(${name})
  install(TARGETS ${name} LIBRARY DESTINATION ${TENON_MODULES_FOLDER}/${name})
endfunction()

# tenon_add_side_library(MODULE NAME SOURCES file... LIBRARIES target...)
# libMODULE_NAME.so beside a shipped module, which links what the module loads only once it needs it.
function(tenon_add_side_library module name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LIBRARIES")
  set(target ${module}_${name})
  add_library(${target} MODULE ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  if(NOT TENON_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
  set_target_properties(${target} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${TENON_MODULES_FOLDER}/${module}>)
  add_dependencies(${module} ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${TENON_MODULES_FOLDER}/${module})
endfunction()

# tenon_add_helper(MODULE NAME [BARE] [LIBRARIES target...])
# Builds helpers/NAME.cpp into the module's folder, apart from its library. A BARE one uses
# common/bare_process.hpp, which leaves too little for a sanitizer.
function(tenon_add_helper module name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "BARE" "" "LIBRARIES")
  get_target_property(sources ${module} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/helpers/${name}\\.cpp$")
  set_target_properties(${module} PROPERTIES SOURCES "${sources}")

  set(target ${module}_${name})
  set(installed ${TENON_MODULES_FOLDER}/${module})
  add_executable(${target} helpers/${name}.cpp)
  target_link_libraries(${target} PRIVATE tenon_common ${arg_LIBRARIES})
  if(arg_BARE)
    target_link_libraries(${target} PRIVATE ${TENON_SECCOMP_LIBRARY})
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
  endif()
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${installed})
  install(TARGETS ${target} RUNTIME DESTINATION ${installed})
  add_dependencies(${module} ${target})
endfunction()
