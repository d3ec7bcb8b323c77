tenon_add_shipped_module(tenon-skill-tool)
