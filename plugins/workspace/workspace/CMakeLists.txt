find_library(TENON_LIBMD NAMES libmd.a md REQUIRED)
find_library(TENON_UTF8PROC NAMES libutf8proc.a utf8proc REQUIRED)
tenon_add_shipped_module(workspace LIBRARIES ${TENON_LIBMD} ${TENON_UTF8PROC})
target_include_directories(workspace PRIVATE .)
