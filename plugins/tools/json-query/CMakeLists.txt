find_library(TENON_JQ_LIBRARY jq REQUIRED)
tenon_add_shipped_module(json-query)
tenon_add_helper(json-query query BARE LIBRARIES ${TENON_JQ_LIBRARY})
