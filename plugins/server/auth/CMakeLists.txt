find_library(TENON_LIBMD NAMES libmd.a md REQUIRED)
tenon_add_shipped_module(auth LIBRARIES ${TENON_LIBMD})
