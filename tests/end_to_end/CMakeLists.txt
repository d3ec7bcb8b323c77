# The first python3 on PATH may be one without the distribution's packages.
find_program(TENON_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH)
find_program(TENON_PYTHON python3 REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(test IN LISTS tests)
  cmake_path(GET test STEM name)
  string(REGEX REPLACE "^test_" "end_to_end." name ${name})
  add_test(NAME ${name} COMMAND ${TENON_PYTHON} -B -m pytest -q -p no:cacheprovider ${test})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
                       ENVIRONMENT "TENON_BUILD=${PROJECT_BINARY_DIR};TENON_SANITIZE=${TENON_SANITIZE}")
endforeach()
