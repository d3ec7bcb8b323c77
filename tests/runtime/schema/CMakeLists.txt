tenon_add_test(schema LIBRARIES tenon_schema)

add_test(NAME schema.official_suite COMMAND schema_test [official])
set_tests_properties(schema.official_suite PROPERTIES ENVIRONMENT TENON_SPEC_FOLDER=${TENON_SPEC_FOLDER}
                                                      SKIP_REGULAR_EXPRESSION "Skipped: TENON_SPEC_FOLDER")
