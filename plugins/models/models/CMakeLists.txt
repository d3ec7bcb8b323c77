tenon_add_shipped_module(models HOT)
