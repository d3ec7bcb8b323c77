tenon_add_test(catalog LIBRARIES Tenon::runtime)
