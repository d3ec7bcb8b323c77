tenon_add_shipped_module(mcp-client LIBRARIES tenon_digest)
target_include_directories(mcp-client PRIVATE .)
target_compile_definitions(mcp-client PRIVATE TENON_VERSION="${PROJECT_VERSION}")
tenon_add_helper(mcp-client keeper)
