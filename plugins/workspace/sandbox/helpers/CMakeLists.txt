# The module binds this folder into each sandbox.
set(installed ${TENON_MODULES_FOLDER}/sandbox/inside)
set(built ${PROJECT_BINARY_DIR}/${installed})

# Static, so that it starts quickly and needs nothing of the sandbox. No sanitizer can be linked that way.
function(tenon_add_sandbox_helper target name folder)
  add_executable(${target} ${ARGN})
  target_include_directories(${target} PRIVATE ..)
  target_link_libraries(${target} PRIVATE Tenon::sdk tenon_common)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -static -fno-sanitize=all)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${built}/${folder})
  install(TARGETS ${target} RUNTIME DESTINATION ${installed}/${folder})
endfunction()

tenon_add_sandbox_helper(sandbox_client tenon bin client.cpp)
tenon_add_sandbox_helper(sandbox_alone alone libexec alone.cpp)
tenon_add_sandbox_helper(sandbox_mounter mounter libexec mounter.cpp)
tenon_add_sandbox_helper(sandbox_supervisor supervisor libexec lasting_bash.cpp supervisor.cpp)

add_library(sandbox_builtin MODULE builtin.cpp)
target_include_directories(sandbox_builtin PRIVATE ..)
target_link_libraries(sandbox_builtin PRIVATE Tenon::sdk tenon_common ${CMAKE_DL_LIBS})
target_compile_options(sandbox_builtin PRIVATE -fno-sanitize=all)
target_link_options(sandbox_builtin PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
set_target_properties(sandbox_builtin PROPERTIES PREFIX "" OUTPUT_NAME builtin LIBRARY_OUTPUT_DIRECTORY ${built}/libexec)
install(TARGETS sandbox_builtin LIBRARY DESTINATION ${installed}/libexec)
tenon_ship_configured(builtin.bash ${installed}/libexec/builtin.bash)

set(filter ${PROJECT_BINARY_DIR}/${TENON_SECCOMP_FOLDER}/alone.bpf)
add_custom_command(OUTPUT ${built}/alone.bpf COMMAND ${CMAKE_COMMAND} -E copy ${filter} ${built}/alone.bpf
                   DEPENDS tenon_seccomp ${filter} VERBATIM)
install(FILES ${built}/alone.bpf DESTINATION ${installed})

add_custom_target(sandbox_helpers DEPENDS sandbox_alone sandbox_builtin sandbox_client sandbox_mounter
                                           sandbox_supervisor ${built}/alone.bpf)
