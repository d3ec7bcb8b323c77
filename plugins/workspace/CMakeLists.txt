find_library(TENON_LIBMD NAMES libmd.a md REQUIRED)
tenon_add_shipped_module(workspace LIBRARIES ${TENON_LIBMD})
target_include_directories(workspace PRIVATE .)
