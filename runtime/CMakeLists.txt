find_package(Boost 1.81 REQUIRED)
find_package(Threads REQUIRED)

# tenon_add_layer(NAME [SMALL] [target...])
# The target tenon_NAME, from the .cpp files in and below the calling folder, on top of the given ones.
function(tenon_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SMALL "" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/worker/guest/[^/]*$")
  add_library(tenon_${name} OBJECT ${sources})
  target_include_directories(tenon_${name} PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
  target_link_libraries(tenon_${name} PUBLIC Tenon::sdk tenon_common ${arg_UNPARSED_ARGUMENTS})
  if(arg_SMALL)
    tenon_precompile(tenon_${name} SMALL)
  else()
    tenon_precompile(tenon_${name})
  endif()
  tenon_optimise_under_sanitizer(tenon_${name})
  add_dependencies(tenon_${name} tenon_layers)
endfunction()

set(layers schema root kernel worker cli)
foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
endforeach()

# host.cpp puts the layers together.
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:tenon_\\0>" OUTPUT_VARIABLE objects)
add_library(tenon_runtime STATIC host.cpp ${objects})
add_library(Tenon::runtime ALIAS tenon_runtime)
tenon_precompile(tenon_runtime)
target_include_directories(tenon_runtime
                           PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(tenon_runtime PUBLIC Tenon::sdk $<BUILD_INTERFACE:Boost::headers>
                      PRIVATE ${TENON_PCRE2_LIBRARY} ${TENON_YAML_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})

add_executable(tenon-describe describe.cpp)
add_executable(Tenon::describe ALIAS tenon-describe)
target_link_libraries(tenon-describe PRIVATE tenon_runtime)
tenon_precompile(tenon-describe)
set_target_properties(tenon-describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TENON_LIBEXEC_FOLDER})

if(NOT TENON_BUILD_HOST)
  return()
endif()

add_executable(tenon main.cpp)
target_link_libraries(tenon PRIVATE tenon_runtime)
tenon_precompile(tenon)
tenon_link_for_quick_start(tenon)

# Not linked with the runtime, of which it needs little.
file(GLOB guest CONFIGURE_DEPENDS worker/guest/*.cpp)
add_executable(tenon-worker ${guest} kernel/boot/library.cpp kernel/catalog/library_file.cpp worker/channel.cpp
                            worker/packet.cpp worker/peer.cpp)
target_include_directories(tenon-worker PRIVATE .)
target_compile_definitions(tenon-worker PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(tenon-worker PRIVATE Tenon::sdk Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(tenon-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TENON_LIBEXEC_FOLDER})
tenon_precompile(tenon-worker)
tenon_link_for_quick_start(tenon-worker)
add_dependencies(tenon-worker tenon_seccomp)

add_executable(tenon-landlock landlock.cpp)
target_link_libraries(tenon-landlock PRIVATE Tenon::sdk tenon_common)
target_compile_options(tenon-landlock PRIVATE -fno-sanitize=all)
target_link_options(tenon-landlock PRIVATE -static -fno-sanitize=all)
set_target_properties(tenon-landlock PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TENON_LIBEXEC_FOLDER})

tenon_ship_folder(tenon_apparmor worker/apparmor ${TENON_DATA_FOLDER}/apparmor)
add_dependencies(tenon tenon-worker tenon-landlock tenon_apparmor)
if(TENON_SANITIZE STREQUAL thread)
  target_sources(tenon PRIVATE ${PROJECT_SOURCE_DIR}/tools/cmake/sanitizer_defaults.cpp)
  target_sources(tenon-worker PRIVATE ${PROJECT_SOURCE_DIR}/tools/cmake/sanitizer_defaults.cpp)
endif()

install(TARGETS tenon-worker tenon-landlock RUNTIME DESTINATION ${TENON_LIBEXEC_FOLDER})
install(TARGETS tenon RUNTIME DESTINATION bin)
install(TARGETS tenon-describe RUNTIME DESTINATION ${TENON_LIBEXEC_FOLDER})
include(Install.cmake)
