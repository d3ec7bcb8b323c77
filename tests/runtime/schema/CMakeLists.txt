tenon_add_test(schema LIBRARIES tenon_schema)
