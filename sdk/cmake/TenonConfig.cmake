# find_package(Tenon) gives tenon_add_module() and the target Tenon::sdk.
include(CMakeFindDependencyMacro)
find_dependency(nlohmann_json 3.11)
find_dependency(tl-expected)

include(${CMAKE_CURRENT_LIST_DIR}/TenonTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TenonModule.cmake)
