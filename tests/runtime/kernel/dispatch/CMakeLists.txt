tenon_add_test(dispatch LIBRARIES Tenon::runtime)
target_compile_definitions(dispatch_test PRIVATE TENON_BUILD="${PROJECT_BINARY_DIR}")
add_dependencies(dispatch_test fixture_flow_manifest tenon-worker)

add_test(NAME dispatch.in_workers COMMAND dispatch_test)
set_tests_properties(dispatch.in_workers PROPERTIES ENVIRONMENT TENON_TEST_IN_WORKERS=1 TIMEOUT 600)
