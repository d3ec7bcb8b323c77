find_package(Boost 1.81 REQUIRED)
find_package(Threads REQUIRED)
find_path(TENON_SPDLOG_INCLUDE spdlog/spdlog.h REQUIRED)

tenon_add_subdirectories(.)

foreach(name module profile settings)
  set(file ${PROJECT_SOURCE_DIR}/manifests/schemas/${name}.schema.json)
  file(READ ${file} ${name}_schema)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
configure_file(published_schemas.hpp.in published_schemas.hpp @ONLY)

add_library(tenon_runtime STATIC $<TARGET_OBJECTS:tenon_schema> $<TARGET_OBJECTS:tenon_root>)
add_library(Tenon::runtime ALIAS tenon_runtime)
tenon_precompile(tenon_runtime)
tenon_optimise_under_sanitizer(tenon_runtime)
tenon_optimise_under_sanitizer(tenon_schema)

# Each group is one translation unit.
foreach(group "catalog;settings" "boot;dispatch;host" "worker" "command_line;agents_md" "builtin")
  list(TRANSFORM group APPEND /*.cpp OUTPUT_VARIABLE patterns)
  list(GET group 0 first)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(tenon_runtime PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${first})
endforeach()
set_target_properties(tenon_runtime PROPERTIES UNITY_BUILD_MODE GROUP)

# spdlog and fmt are compiled in: as shared libraries they would be loaded at every start.
set_source_files_properties(host/log.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS FMT_HEADER_ONLY)
target_include_directories(tenon_runtime SYSTEM PRIVATE ${TENON_SPDLOG_INCLUDE})
target_include_directories(tenon_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}
                           PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_compile_definitions(tenon_runtime PRIVATE BOOST_DLL_USE_STD_FS TENON_VERSION="${PROJECT_VERSION}"
                           TENON_MODULES_FOLDER="${TENON_MODULES_FOLDER}" TENON_DATA_FOLDER="${TENON_DATA_FOLDER}"
                           TENON_LIBEXEC_FOLDER="${TENON_LIBEXEC_FOLDER}")
target_link_libraries(tenon_runtime PUBLIC Tenon::sdk $<BUILD_INTERFACE:Boost::headers>
                      PRIVATE ${TENON_PCRE2_LIBRARY} ${TENON_YAML_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})

add_executable(tenon-describe programs/describe.cpp)
add_executable(Tenon::describe ALIAS tenon-describe)
target_link_libraries(tenon-describe PRIVATE tenon_runtime)
tenon_precompile(tenon-describe)
set_target_properties(tenon-describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TENON_LIBEXEC_FOLDER})

if(NOT TENON_BUILD_HOST)
  return()
endif()

add_executable(tenon programs/form.cpp programs/main.cpp programs/terminal.cpp)
target_link_libraries(tenon PRIVATE tenon_runtime)
tenon_precompile(tenon)
tenon_link_for_quick_start(tenon)

# Not linked with the runtime, of which it needs little.
add_executable(tenon-worker programs/worker/guest.cpp programs/worker/guest_table.cpp programs/worker/limits.cpp
                            programs/worker/main.cpp boot/library.cpp worker/channel.cpp worker/packet.cpp
                            worker/peer.cpp)
target_include_directories(tenon-worker PRIVATE .)
target_compile_definitions(tenon-worker PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(tenon-worker PRIVATE Tenon::sdk Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(tenon-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TENON_LIBEXEC_FOLDER})
tenon_precompile(tenon-worker)
tenon_link_for_quick_start(tenon-worker)
add_dependencies(tenon-worker tenon_seccomp)
add_dependencies(tenon tenon-worker)
if(TENON_SANITIZE STREQUAL thread)
  target_sources(tenon PRIVATE ${PROJECT_SOURCE_DIR}/cmake/sanitizer_defaults.cpp)
  target_sources(tenon-worker PRIVATE ${PROJECT_SOURCE_DIR}/cmake/sanitizer_defaults.cpp)
endif()

install(TARGETS tenon-worker RUNTIME DESTINATION ${TENON_LIBEXEC_FOLDER})
install(TARGETS tenon RUNTIME DESTINATION bin)
install(TARGETS tenon-describe RUNTIME DESTINATION ${TENON_LIBEXEC_FOLDER})
include(Install.cmake)
