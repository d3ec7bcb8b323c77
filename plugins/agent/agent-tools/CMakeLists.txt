tenon_add_shipped_module(agent-tools)
