tenon_add_test(sdk)
