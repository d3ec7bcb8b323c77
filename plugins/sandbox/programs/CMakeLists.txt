find_path(TENON_SECCOMP_INCLUDE seccomp.h REQUIRED)
find_library(TENON_SECCOMP_LIBRARY seccomp REQUIRED)

# The module binds this folder into each sandbox.
set(installed ${TENON_MODULES_FOLDER}/sandbox/inside)
set(built ${PROJECT_BINARY_DIR}/${installed})

# Static, so that it starts quickly and needs nothing of the sandbox. No sanitizer can be linked that way.
function(tenon_add_sandbox_program target name folder)
  add_executable(${target} ${ARGN})
  target_include_directories(${target} PRIVATE ..)
  target_link_libraries(${target} PRIVATE Tenon::sdk)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -static -fno-sanitize=all)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${built}/${folder})
  install(TARGETS ${target} RUNTIME DESTINATION ${installed}/${folder})
endfunction()

tenon_add_sandbox_program(sandbox_client tenon bin client.cpp)
tenon_add_sandbox_program(sandbox_alone alone libexec alone.cpp)
tenon_add_sandbox_program(sandbox_supervisor supervisor libexec
                          census.cpp hardening.cpp lasting_bash.cpp supervisor.cpp)

# The filters are compiled here, so that starting a sandbox neither loads libseccomp nor runs it.
add_executable(sandbox_filter filter.cpp)
target_include_directories(sandbox_filter SYSTEM PRIVATE ${TENON_SECCOMP_INCLUDE})
target_link_libraries(sandbox_filter PRIVATE ${TENON_SECCOMP_LIBRARY})
set_target_properties(sandbox_filter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(filters ${built}/seccomp.bpf ${built}/alone.bpf)
add_custom_command(
  OUTPUT ${filters}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${built}
  COMMAND sandbox_filter ${filters}
  DEPENDS sandbox_filter
  COMMENT "Compiling the sandbox's system call filters"
  VERBATIM)
install(FILES ${filters} DESTINATION ${installed})

add_custom_target(sandbox_programs DEPENDS sandbox_alone sandbox_client sandbox_supervisor ${filters})
