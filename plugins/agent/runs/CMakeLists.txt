find_path(TENON_EDIT_INCLUDE histedit.h REQUIRED)
find_library(TENON_EDIT_LIBRARY edit REQUIRED)
find_library(TENON_MD4C_LIBRARY md4c REQUIRED)
tenon_add_shipped_module(runs LIBRARIES ${TENON_MD4C_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(runs SYSTEM PRIVATE ${TENON_EDIT_INCLUDE})
target_compile_definitions(runs PRIVATE TENON_VERSION="${PROJECT_VERSION}")
target_include_directories(runs PRIVATE .)

# Only a chat needs libedit and the three libraries that it brings.
tenon_add_side_library(runs libedit SOURCES terminal/libedit.c LIBRARIES ${TENON_EDIT_LIBRARY})
target_include_directories(runs_libedit SYSTEM PRIVATE ${TENON_EDIT_INCLUDE})
