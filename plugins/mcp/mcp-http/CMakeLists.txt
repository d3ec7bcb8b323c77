# Only a manifest: the switch for `mcp serve --http`, which brings the server into a profile.
tenon_add_shipped_module(mcp-http)
