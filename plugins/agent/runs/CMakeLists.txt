find_path(TENON_EDIT_INCLUDE histedit.h REQUIRED)
find_library(TENON_EDIT_LIBRARY edit REQUIRED)
tenon_add_shipped_module(runs LIBRARIES ${TENON_EDIT_LIBRARY})
target_include_directories(runs SYSTEM PRIVATE ${TENON_EDIT_INCLUDE})
