tenon_add_shipped_module(diff HOT)
