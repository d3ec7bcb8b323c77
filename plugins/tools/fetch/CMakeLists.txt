find_library(TENON_GUMBO_LIBRARY gumbo REQUIRED)
tenon_add_shipped_module(fetch)
tenon_add_module_program(fetch markdown SOLITARY LIBRARIES ${TENON_GUMBO_LIBRARY})
