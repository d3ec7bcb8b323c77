# Each Python file of tests is a suite, named by its folder and itself, such as data.storage.

# The first python3 on PATH may be one without the distribution's packages.
find_program(TENON_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH)
find_program(TENON_PYTHON python3 REQUIRED)

# tenon_add_suite(NAME FILE [INTEROP] [WITH variable=value] [OPTIONS pytest-option...])
# An INTEROP one runs only with `ctest --build-config interop`, as tools/test --interop does.
function(tenon_add_suite name file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "INTEROP" "WITH" "OPTIONS")
  if(arg_INTEROP)
    set(only CONFIGURATIONS interop)
  endif()
  set(timeout 900)
  if(TENON_SANITIZE)
    set(timeout 3600)
  endif()
  add_test(NAME ${name} ${only} COMMAND ${TENON_PYTHON} -B -m pytest -q ${arg_OPTIONS} ${file})
  set(environment TENON_BUILD=${PROJECT_BINARY_DIR} TENON_SANITIZE=${TENON_SANITIZE} ${arg_WITH})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout} ENVIRONMENT "${environment}")
endfunction()

set(also_in_workers agents_md command_line dispatch settings)
set(also_without_namespaces command_hooks confined_servers dependencies)
set(also_on_postgres agent_approvals agent_journal agent_nodes agent_teams audit channels console db events helpdesk
                     jobs memory programs services storage vectors)

file(GLOB_RECURSE files CONFIGURE_DEPENDS test_*.py interop_*.py)
list(FILTER files EXCLUDE REGEX "/tests/frozen/v[0-9]+/")
foreach(file IN LISTS files)
  string(REGEX MATCH "([^/]+)/(test|interop)_([^/]+)\\.py$" matched ${file})
  set(folder ${CMAKE_MATCH_1})
  set(name ${CMAKE_MATCH_3})
  if(CMAKE_MATCH_2 STREQUAL interop)
    tenon_add_suite(interop.${name} ${file} INTEROP)
    if(name IN_LIST also_without_namespaces)
      tenon_add_suite(interop.${name}.without_namespaces ${file} INTEROP WITH TENON_TEST_WITHOUT_NAMESPACES=1)
    endif()
    continue()
  endif()
  tenon_add_suite(${folder}.${name} ${file})
  if(name IN_LIST also_in_workers)
    tenon_add_suite(${folder}.${name}.in_workers ${file} WITH TENON_TEST_IN_WORKERS=1)
  elseif(name IN_LIST also_without_namespaces)
    tenon_add_suite(${folder}.${name}.without_namespaces ${file} WITH TENON_TEST_WITHOUT_NAMESPACES=1)
  elseif(name IN_LIST also_on_postgres)
    # Without their one slow test.
    tenon_add_suite(interop.${name}.on_postgres ${file} INTEROP WITH TENON_TEST_ON_POSTGRES=1 OPTIONS -k "not 200_kills")
  endif()
endforeach()

# It installs a Debian and builds a project.
set_tests_properties(interop.package PROPERTIES TIMEOUT 1800)

# With the C++ tests, CI runs these under ASan and UBSan too.
set_tests_properties(agent.agent_loop authoring.plugin_formats mcp.mcp_approvals scripts.live_modules worker.workers
                     workspace.workspace_gate PROPERTIES LABELS quick)
