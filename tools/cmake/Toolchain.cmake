# How Tenon's own code is compiled. Nothing here reaches a third party's module.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# The build tree has the shape of an installed one, so the host finds its parts the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(TENON_MODULES_FOLDER lib/tenon/modules)
set(TENON_SECCOMP_FOLDER lib/tenon/seccomp)
set(TENON_LIBEXEC_FOLDER libexec/tenon)
set(TENON_DATA_FOLDER share/tenon)

find_program(TENON_CCACHE ccache)
if(TENON_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${TENON_CCACHE})
endif()

# Designated initialisers leave out fields on purpose, hence the one warning switched off.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # When it optimises, g++ 12 reports faults that cannot happen inside std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # And so does g++ 14.
  add_compile_options(-Wno-maybe-uninitialized -Wno-stringop-overflow)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # A module is one unit. Collecting garbage below this many KiB would take a tenth of its time, and so would
  # making one huge function of all that is called once. Today's processors reorder instructions themselves.
  set(sooner --param=ggc-min-heapsize=800000 -fno-inline-functions-called-once -fno-partial-inlining -fno-schedule-insns2)
  add_compile_options("$<$<CONFIG:Release>:${sooner}>")
endif()
if(TENON_WERROR)
  add_compile_options(-Werror)
endif()
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:-z,relro LINKER:-z,now)

if(TENON_SANITIZE)
  add_compile_options(-fsanitize=${TENON_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TENON_SANITIZE})
  # Relocating the sanitizers' tables would be half of each start.
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -no-pie")
endif()

# Adds each folder below `parent`, which may be a glob, that has a CMakeLists.txt. Further arguments name
# those to build first, since no core would have other work if a large one came last.
function(tenon_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  list(TRANSFORM ARGN REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0/CMakeLists.txt")
  list(PREPEND lists ${ARGN})
  list(REMOVE_DUPLICATES lists)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
