find_library(TENON_CCTZ_LIBRARY cctz REQUIRED)

tenon_add_shipped_module(jobs LIBRARIES ${TENON_CCTZ_LIBRARY})
target_include_directories(jobs PRIVATE .)
