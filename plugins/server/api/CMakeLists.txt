find_library(TENON_LIBMD NAMES libmd.a md REQUIRED)
tenon_add_shipped_module(api LIBRARIES ${TENON_LIBMD})
target_compile_definitions(api PRIVATE TENON_VERSION="${PROJECT_VERSION}")
