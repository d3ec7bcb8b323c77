find_package(ZLIB REQUIRED)
find_library(TENON_LIBMD NAMES libmd.a md REQUIRED)
tenon_add_shipped_module(files LIBRARIES ZLIB::ZLIB ${TENON_LIBMD})
target_include_directories(files PRIVATE .)
