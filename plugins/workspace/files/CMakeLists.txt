find_package(ZLIB REQUIRED)
tenon_add_shipped_module(files LIBRARIES ZLIB::ZLIB tenon_digest)
target_include_directories(files PRIVATE .)
