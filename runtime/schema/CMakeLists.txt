# The archive spares each start of the program the loading of one more shared library.
find_library(TENON_PCRE2_LIBRARY NAMES libpcre2-8.a pcre2-8 REQUIRED)
find_path(TENON_PCRE2_INCLUDE_FOLDER pcre2.h REQUIRED)

tenon_add_layer(schema ${TENON_PCRE2_LIBRARY})
target_include_directories(tenon_schema SYSTEM PRIVATE ${TENON_PCRE2_INCLUDE_FOLDER})
