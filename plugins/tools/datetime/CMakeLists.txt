find_library(TENON_CCTZ_LIBRARY cctz REQUIRED)
tenon_add_shipped_module(datetime LIBRARIES ${TENON_CCTZ_LIBRARY})
