find_library(TENON_JQ_LIBRARY jq REQUIRED)
tenon_add_shipped_module(json-query)
tenon_add_module_program(json-query query SOLITARY LIBRARIES ${TENON_JQ_LIBRARY})
