tenon_add_shipped_module(console LIBRARIES tenon_digest)

# The pages ship as they are written.
file(GLOB_RECURSE assets CONFIGURE_DEPENDS LIST_DIRECTORIES true assets/*)
set(copy ${PROJECT_BINARY_DIR}/${TENON_MODULES_FOLDER}/console/assets)
add_custom_command(
  OUTPUT ${copy}/index.html
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${copy}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/assets ${copy}
  DEPENDS ${assets}
  COMMENT "Copying the console's pages"
  VERBATIM)
add_custom_target(console_assets DEPENDS ${copy}/index.html)
add_dependencies(console_manifest console_assets)
install(DIRECTORY assets DESTINATION ${TENON_MODULES_FOLDER}/console)
