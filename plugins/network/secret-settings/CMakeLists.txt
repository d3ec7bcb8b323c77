tenon_add_shipped_module(tenon-secret-settings)
