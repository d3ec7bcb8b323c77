# The filters are compiled here, so that confining a process neither loads libseccomp nor runs it.
find_path(TENON_SECCOMP_INCLUDE seccomp.h REQUIRED)
find_library(TENON_SECCOMP_LIBRARY seccomp REQUIRED)

add_executable(tenon_filter filter.cpp)
target_include_directories(tenon_filter SYSTEM PRIVATE ${TENON_SECCOMP_INCLUDE})
target_link_libraries(tenon_filter PRIVATE ${TENON_SECCOMP_LIBRARY})
set_target_properties(tenon_filter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(folder ${PROJECT_BINARY_DIR}/${TENON_SECCOMP_FOLDER})
set(filters confined alone ungated landlock-brokered landlock-network landlock-ungated)
list(TRANSFORM filters REPLACE ".+" "${folder}/\\0.bpf")
add_custom_command(
  OUTPUT ${filters}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
  COMMAND tenon_filter ${folder}
  DEPENDS tenon_filter
  COMMENT "Compiling the system call filters"
  VERBATIM)
add_custom_target(tenon_seccomp ALL DEPENDS ${filters})
install(FILES ${filters} DESTINATION ${TENON_SECCOMP_FOLDER})
