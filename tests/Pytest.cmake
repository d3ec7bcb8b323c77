# The first python3 on PATH may be one without the distribution's packages.
find_program(TENON_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH)
find_program(TENON_PYTHON python3 REQUIRED)

set(environment "TENON_BUILD=${PROJECT_BINARY_DIR};TENON_SANITIZE=${TENON_SANITIZE}")
set(timeout 900)
if(TENON_SANITIZE)
  set(timeout 3600)
endif()

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(test IN LISTS tests)
  cmake_path(GET test STEM name)
  string(REGEX REPLACE "^test_" "end_to_end." name ${name})
  add_test(NAME ${name} COMMAND ${TENON_PYTHON} -B -m pytest -q -p no:cacheprovider ${test})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout} ENVIRONMENT "${environment}")
endforeach()

# These run only with `ctest --build-config interop`, as tools/test --interop does.
file(GLOB tests CONFIGURE_DEPENDS interop_*.py)
foreach(test IN LISTS tests)
  cmake_path(GET test STEM name)
  string(REGEX REPLACE "^interop_" "interop." name ${name})
  add_test(NAME ${name} CONFIGURATIONS interop COMMAND ${TENON_PYTHON} -B -m pytest -q -p no:cacheprovider ${test})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout} ENVIRONMENT "${environment}")
endforeach()

# It installs a Debian and builds a project.
set_tests_properties(interop.package PROPERTIES TIMEOUT 1800)

foreach(name agents_md command_line dispatch settings)
  add_test(NAME end_to_end.${name}.in_workers
           COMMAND ${TENON_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(end_to_end.${name}.in_workers PROPERTIES TIMEOUT ${timeout}
                       ENVIRONMENT "${environment};TENON_TEST_IN_WORKERS=1")
endforeach()

# The suites that run again on PostgreSQL, without their one slow test.
foreach(name
        agent_approvals
        agent_journal
        channels
        console
        agent_nodes
        agent_teams
        audit
        db
        events
        helpdesk
        jobs
        memory
        programs
        services
        storage
        vectors)
  add_test(NAME interop.${name}.on_postgres CONFIGURATIONS interop
           COMMAND ${TENON_PYTHON} -B -m pytest -q -p no:cacheprovider -k "not 200_kills"
                   ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(interop.${name}.on_postgres PROPERTIES TIMEOUT ${timeout}
                       ENVIRONMENT "${environment};TENON_TEST_ON_POSTGRES=1")
endforeach()
