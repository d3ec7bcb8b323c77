tenon_add_shipped_module(web-search)
