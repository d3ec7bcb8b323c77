find_library(TENON_LIBCCTZ cctz REQUIRED)

tenon_add_shipped_module(jobs LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(jobs PRIVATE .)

# Debian's cctz brings the shared libstdc++, and only a schedule outside UTC needs it.
get_target_property(sources jobs SOURCES)
list(FILTER sources EXCLUDE REGEX "/library/[^/]*$")
set_target_properties(jobs PROPERTIES SOURCES "${sources}")
tenon_add_side_library(jobs zones SOURCES cron/library/zones.cpp LIBRARIES ${TENON_LIBCCTZ})
