tenon_add_shipped_module(mcp-client)
target_include_directories(mcp-client PRIVATE .)
target_compile_definitions(mcp-client PRIVATE TENON_VERSION="${PROJECT_VERSION}")

get_target_property(sources mcp-client SOURCES)
list(FILTER sources EXCLUDE REGEX "/programs/[^/]*$")
set_target_properties(mcp-client PROPERTIES SOURCES "${sources}")

set(installed ${TENON_MODULES_FOLDER}/mcp-client)
add_executable(mcp_keeper programs/keeper.cpp)
set_target_properties(mcp_keeper PROPERTIES OUTPUT_NAME keeper
                                            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${installed})
install(TARGETS mcp_keeper RUNTIME DESTINATION ${installed})
add_dependencies(mcp-client mcp_keeper)
