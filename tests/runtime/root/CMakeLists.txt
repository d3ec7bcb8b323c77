tenon_add_test(root LIBRARIES tenon_root)
