find_library(TENON_GUMBO_LIBRARY gumbo REQUIRED)
tenon_add_shipped_module(fetch)
tenon_add_helper(fetch markdown BARE LIBRARIES ${TENON_GUMBO_LIBRARY})
