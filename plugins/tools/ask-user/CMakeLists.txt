tenon_add_shipped_module(ask-user)
