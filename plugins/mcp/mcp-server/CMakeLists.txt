tenon_add_shipped_module(mcp-server)
target_include_directories(mcp-server PRIVATE .)
target_compile_definitions(mcp-server PRIVATE TENON_VERSION="${PROJECT_VERSION}")
