tenon_add_shipped_module(mcp-http)
