tenon_add_shipped_module(tenon-skills HOT LIBRARIES tenon_digest tenon_yaml)
