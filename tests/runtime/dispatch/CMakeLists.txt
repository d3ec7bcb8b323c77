tenon_add_test(dispatch LIBRARIES Tenon::runtime)
target_compile_definitions(dispatch_test PRIVATE TENON_FIXTURES="${PROJECT_BINARY_DIR}/tests/modules")
add_dependencies(dispatch_test fixture_flow_manifest)
