# The layers, and the one way that includes may point. Run as a script, this file checks the sources.

# Each row is a folder, and then the others that its files may include. The first that holds a file counts.
set(tenon_layers
    "runtime/schema"
    "runtime/root"
    "runtime/kernel/catalog    schema"
    "runtime/kernel/settings   schema root kernel/catalog"
    "runtime/kernel/boot       schema kernel/catalog kernel/settings kernel/log"
    "runtime/kernel/dispatch   schema kernel/catalog kernel/settings kernel/log kernel/boot"
    "runtime/kernel/agents_md  kernel/catalog kernel/settings kernel/log kernel/boot kernel/dispatch"
    "runtime/kernel            schema"
    "runtime/worker            schema kernel"
    "runtime/cli               schema kernel"
    "sdk/include"
    "sdk/common                common")

if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE layered CONFIGURE_DEPENDS runtime/*.?pp sdk/include/*.?pp sdk/common/*.?pp)
  set(stamp ${PROJECT_BINARY_DIR}/layers.checked)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${layered} ${CMAKE_CURRENT_LIST_FILE}
                     COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_LIST_FILE}
                     COMMAND ${CMAKE_COMMAND} -E touch ${stamp} COMMENT "Checking the layers" VERBATIM)
  add_custom_target(tenon_layers DEPENDS ${stamp})
  return()
endif()

cmake_policy(VERSION 3.25)
foreach(row IN LISTS tenon_layers)
  separate_arguments(allowed UNIX_COMMAND "${row}")
  list(POP_FRONT allowed folder)
  if(folder MATCHES "^runtime/(.*)")
    list(APPEND allowed ${CMAKE_MATCH_1} common)
  endif()
  list(JOIN allowed "|" pattern)
  file(GLOB_RECURSE files RELATIVE ${SOURCE} ${SOURCE}/${folder}/*.?pp)
  list(REMOVE_ITEM files ${checked})
  list(APPEND checked ${files})
  foreach(file IN LISTS files)
    file(STRINGS ${SOURCE}/${file} lines REGEX "^ *# *include *[\"<](\\.\\.|cli|common|kernel|root|schema|worker)/")
    list(FILTER lines EXCLUDE REGEX "[\"<](${pattern})(\\.hpp|(/[a-z_]+)+\\.hpp)[\">]")
    # The API for embedding stands above all of these.
    file(STRINGS ${SOURCE}/${file} embedding REGEX "^ *# *include *[\"<]tenon/host\\.hpp")
    foreach(line IN LISTS lines embedding)
      message(SEND_ERROR "${file}: '${line}' points the wrong way. See tools/cmake/Layers.cmake.")
    endforeach()
  endforeach()
endforeach()
