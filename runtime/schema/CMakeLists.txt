# The archive spares each start of the program the loading of one more shared library.
find_library(TENON_PCRE2_LIBRARY NAMES libpcre2-8.a pcre2-8 REQUIRED)
find_path(TENON_PCRE2_INCLUDE_FOLDER pcre2.h REQUIRED)

add_library(tenon_schema OBJECT
  branches.cpp compiler.cpp containers.cpp evaluator.cpp explanation.cpp index.cpp keywords.cpp
  pattern.cpp pattern_syntax.cpp schema.cpp uri.cpp value.cpp)
target_include_directories(tenon_schema PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_include_directories(tenon_schema SYSTEM PRIVATE ${TENON_PCRE2_INCLUDE_FOLDER})
target_link_libraries(tenon_schema PUBLIC Tenon::sdk ${TENON_PCRE2_LIBRARY})
tenon_precompile(tenon_schema)
