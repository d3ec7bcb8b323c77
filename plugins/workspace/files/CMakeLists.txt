find_package(ZLIB REQUIRED)
find_library(TENON_UTF8PROC NAMES libutf8proc.a utf8proc REQUIRED)
tenon_add_shipped_module(files HOT LIBRARIES ZLIB::ZLIB tenon_digest ${TENON_UTF8PROC})
target_include_directories(files PRIVATE .)
