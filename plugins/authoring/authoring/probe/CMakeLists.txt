# What `module check` loads into the confined host, beside the module that it checks.
set(installed ${TENON_MODULES_FOLDER}/authoring/probe)
set(built ${PROJECT_BINARY_DIR}/${installed})

tenon_add_module(check_driver MANIFEST driver.json SOURCES driver.cpp OUTPUT_DIRECTORY ${built})
tenon_precompile(check_driver SMALL)

add_library(check_witness MODULE witness.cpp)
target_link_libraries(check_witness PRIVATE Tenon::sdk)
set_target_properties(check_witness PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${built})

install(TARGETS check_driver check_witness LIBRARY DESTINATION ${installed})
install(FILES ${built}/module.json DESTINATION ${installed})
