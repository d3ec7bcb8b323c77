tenon_add_shipped_module(sandbox HOT)
target_include_directories(sandbox PRIVATE .)

# The helpers are targets of their own.
get_target_property(sources sandbox SOURCES)
list(FILTER sources EXCLUDE REGEX "/helpers/[^/]*$")
set_target_properties(sandbox PROPERTIES SOURCES "${sources}")
add_subdirectory(helpers)
add_dependencies(sandbox sandbox_helpers)
