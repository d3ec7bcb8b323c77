find_package(nlohmann_json 3.11 REQUIRED GLOBAL)
find_package(tl-expected REQUIRED GLOBAL)

add_library(tenon_sdk INTERFACE)
add_library(Tenon::sdk ALIAS tenon_sdk)
set_target_properties(tenon_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(tenon_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:include>)
target_link_libraries(tenon_sdk INTERFACE nlohmann_json::nlohmann_json tl::expected)
target_compile_features(tenon_sdk INTERFACE cxx_std_20)

include(cmake/TenonModule.cmake)
add_subdirectory(seccomp)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(TenonConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
set(package_folder lib/cmake/Tenon)
install(TARGETS tenon_sdk EXPORT TenonTargets)
install(EXPORT TenonTargets NAMESPACE Tenon:: DESTINATION ${package_folder})
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY cmake/ DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/TenonConfigVersion.cmake DESTINATION ${package_folder})
