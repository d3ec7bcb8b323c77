# Files that lie at the same place in the build tree and in an installed one.

set(TENON_PACKAGE_FOLDER lib/cmake/Tenon)

# The target `name` copies all files below `source` to `destination`.
function(tenon_ship_folder name source destination)
  cmake_path(ABSOLUTE_PATH source)
  file(GLOB_RECURSE files RELATIVE ${source} CONFIGURE_DEPENDS ${source}/*)
  foreach(file IN LISTS files)
    set(copy ${PROJECT_BINARY_DIR}/${destination}/${file})
    add_custom_command(OUTPUT ${copy} COMMAND ${CMAKE_COMMAND} -E copy_if_different ${source}/${file} ${copy}
                       DEPENDS ${source}/${file} COMMENT "Copying ${destination}/${file}" VERBATIM)
    list(APPEND copies ${copy})
  endforeach()
  add_custom_target(${name} ALL DEPENDS ${copies})
  install(DIRECTORY ${source}/ DESTINATION ${destination})
endfunction()

# Fills in the @VARIABLES@ of `template`, and writes the file `destination`.
function(tenon_ship_configured template destination)
  configure_file(${template} ${PROJECT_BINARY_DIR}/${destination} @ONLY)
  cmake_path(GET destination PARENT_PATH folder)
  install(FILES ${PROJECT_BINARY_DIR}/${destination} DESTINATION ${folder})
endfunction()
