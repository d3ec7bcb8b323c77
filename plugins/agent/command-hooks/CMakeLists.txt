tenon_add_shipped_module(tenon-command-hooks)
