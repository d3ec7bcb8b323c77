find_library(TENON_UTF8PROC NAMES libutf8proc.a utf8proc REQUIRED)
tenon_add_shipped_module(workspace HOT LIBRARIES tenon_digest ${TENON_UTF8PROC})
target_include_directories(workspace PRIVATE .)
